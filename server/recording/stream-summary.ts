import { emptyBox, extendBox, type GridBox } from '@/lib/geometry/box';
import type { GameEvent } from '@/lib/model/events';
import type { TimeRange } from '@/lib/model/page';
import type { StreamKey } from '@/lib/model/stream';
import { readBatch } from '@/lib/wire/batch';
import { Field, ROW_STRIDE, RowKind, Rows } from '@/lib/wire/rows';
import { decodeSegment } from '@/lib/wire/segment';

/** One stream's part of one batch. */
export interface StreamSummary extends TimeRange {
  stream: StreamKey;
  /** Its rows, encoded: a view into the batch. */
  segment: Uint8Array;
  eventCount: number;
  corrections: number;
  /** Of its `pos` and `claim` rows. */
  box: GridBox;
  /** Its events, less the `pos`, `claim` and `tick` rows, in order of arrival. */
  events: GameEvent[];
}

const scratch = new Rows(1024);

export function boxOfRows({ values, length }: Rows): GridBox {
  const box = emptyBox();
  for (let offset = 0; offset < length * ROW_STRIDE; offset += ROW_STRIDE) {
    if (values[offset] === RowKind.Pos || values[offset] === RowKind.Claim) {
      extendBox(box, values[offset + Field.Col], values[offset + Field.Row]);
    }
  }
  return box;
}

export function summariseBatch(body: Uint8Array): StreamSummary[] {
  return readBatch(body).flatMap(({ stream, segment }) => {
    scratch.clear();
    decodeSegment(segment, scratch);
    let start = Infinity;
    let end = -Infinity;
    let corrections = 0;
    const events: GameEvent[] = [];
    for (let index = 0; index < scratch.length; index++) {
      start = Math.min(start, scratch.time(index));
      end = Math.max(end, scratch.time(index));
      const event = scratch.event(index);
      if (event) events.push(event);
      if (event?.type === 'correction') corrections++;
    }
    const eventCount = scratch.length;
    return eventCount === 0
      ? []
      : { stream, segment, start, end, eventCount, corrections, events, box: boxOfRows(scratch) };
  });
}
