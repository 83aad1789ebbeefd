import type { TimeRange } from '../model/page';
import { Field, ROW_STRIDE, type Rows } from '../wire/rows';

/**
 * Puts rows that are in order of arrival into the contract's order: by `t`, then `seq`, then arrival.
 * Rows that are in order already come back as they are.
 */
export function sortRows(rows: Rows): Rows {
  if (isSorted(rows)) return rows;
  const order = Array.from({ length: rows.length }, (_, index) => index);
  order.sort((one, other) => rows.time(one) - rows.time(other));
  for (let from = 0, to = 1; from < order.length; from = to++) {
    while (to < order.length && rows.time(order[to]) === rows.time(order[from])) to++;
    if (to - from > 1) sortTiesBySeq(rows, order, from, to);
  }
  return rows.pick(order);
}

/** Rows without a `seq` keep their places, since nothing but arrival orders them. */
function sortTiesBySeq(rows: Rows, order: number[], from: number, to: number): void {
  const hasSeq = (index: number): boolean => !Number.isNaN(rows.get(index, Field.Seq));
  const numbered = order.slice(from, to).filter(hasSeq);
  numbered.sort((one, other) => rows.get(one, Field.Seq) - rows.get(other, Field.Seq));
  for (let place = from, next = 0; place < to; place++) {
    if (hasSeq(order[place])) order[place] = numbered[next++];
  }
}

function isSorted({ values, length }: Rows): boolean {
  let lastT = -Infinity;
  let lastSeq = -Infinity;
  for (let offset = 0; offset < length * ROW_STRIDE; offset += ROW_STRIDE) {
    const t = values[offset + Field.T];
    const seq = values[offset + Field.Seq];
    if (t > lastT) lastSeq = -Infinity;
    if (t < lastT || seq < lastSeq) return false;
    lastT = t;
    if (!Number.isNaN(seq)) lastSeq = seq;
  }
  return true;
}

/** In sorted rows, the index of the first one at or after `t`; `rows.length` when there is none. */
export function indexAtOrAfter(rows: Rows, t: number): number {
  return partitionPoint(rows, (time) => time < t);
}

/** In sorted rows, the index of the first one after `t`; `rows.length` when there is none. */
export function indexAfter(rows: Rows, t: number): number {
  return partitionPoint(rows, (time) => time <= t);
}

function partitionPoint(rows: Rows, isBefore: (t: number) => boolean): number {
  let low = 0;
  let high = rows.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (isBefore(rows.time(middle))) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function rangesOverlap(one: TimeRange, other: TimeRange): boolean {
  return one.start <= other.end && other.start <= one.end;
}
