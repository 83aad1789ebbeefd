/** One session's rows, sorted into what the measurements ask for. */
import type { GridPoint } from '../../geometry/transforms';
import type { CorrectionEvent, GameEvent, JoinEvent, Pair } from '../../model/events';
import type { TimeRange } from '../../model/page';
import { Field, ROW_STRIDE, RowKind, type Rows } from '../../wire/rows';
import type { Place } from '../symptoms';
import type { Stay } from '../world';

/** The `pos` or the `claim` rows: a view, since copying would cost more than measuring. */
export class Samples {
  constructor(
    private readonly values: Float64Array,
    private readonly offsets: Int32Array,
    readonly length: number,
  ) {}

  t(index: number): number {
    return this.values[this.offsets[index] + Field.T];
  }

  col(index: number): number {
    return this.values[this.offsets[index] + Field.Col];
  }

  row(index: number): number {
    return this.values[this.offsets[index] + Field.Row];
  }

  /** NaN where the field is absent. */
  get(index: number, field: Field): number {
    return this.values[this.offsets[index] + field];
  }

  point(index: number): GridPoint {
    return { col: this.col(index), row: this.row(index) };
  }

  /** The last one at or before `t`; -1 when there is none. */
  indexAt(t: number): number {
    let low = 0;
    for (let high = this.length; low < high; ) {
      const middle = (low + high) >>> 1;
      if (this.t(middle) <= t) low = middle + 1;
      else high = middle;
    }
    return low - 1;
  }

  /** The last one before `t`; -1 when there is none. */
  indexBefore(t: number): number {
    let index = this.indexAt(t);
    while (index >= 0 && this.t(index) === t) index--;
    return index;
  }

  /** Judged by a few, as a game sends a field always or never. */
  has(field: Field): boolean {
    const last = this.length - 1;
    return last >= 0 && [0, last >> 1, last].some((index) => !Number.isNaN(this.get(index, field)));
  }

  filter(keep: (index: number) => boolean): Samples {
    const offsets = new Int32Array(this.length);
    let length = 0;
    for (let index = 0; index < this.length; index++) if (keep(index)) offsets[length++] = this.offsets[index];
    return new Samples(this.values, offsets, length);
  }
}

export interface Correction {
  t: number;
  /** Its `from`, or else the claim that it answers. */
  client: GridPoint | undefined;
  to: GridPoint;
  hasFrom: boolean;
  /** The claim that it answers; -1 when there is none. */
  claim: number;
}

export interface Track {
  join: JoinEvent | null;
  positions: Samples;
  claims: Samples;
  corrections: Correction[];
  /** All but the samples that have columns. */
  events: GameEvent[];
  gaps: TimeRange[];
  stays: Stay[];
}

const MAX_CLAIMS_SEARCHED = 400;
const SAME_POSITION_TILES = 0.002;
const MAX_CLAIM_AGE_MS = 10_000;

export function distance(one: GridPoint, other: GridPoint): number {
  const cols = one.col - other.col;
  const rows = one.row - other.row;
  return Math.sqrt(cols * cols + rows * rows);
}

export function pointOf([col, row]: Pair): GridPoint {
  return { col: Number(col), row: Number(row) };
}

export function placeOf(point: GridPoint | undefined): Place | null {
  return point && Number.isFinite(point.col + point.row) ? [point.col, point.row] : null;
}

export function expectedAt(claims: Samples, claim: number): GridPoint | undefined {
  const col = claim < 0 ? NaN : claims.get(claim, Field.ExpectedCol);
  return Number.isNaN(col) ? undefined : { col, row: claims.get(claim, Field.ExpectedRow) };
}

export function spansGap(gaps: readonly TimeRange[], start: number, end: number): boolean {
  for (const gap of gaps) if (gap.start < end && start < gap.end) return true;
  return false;
}

export function stayAt({ stays }: Pick<Track, 'stays'>, t: number): Stay | undefined {
  let place = stays.length - 1;
  while (place > 0 && stays[place].since > t) place--;
  return stays[place];
}

/** A server that only validates sends the player back to a claim that it took, where others have a position of their own. */
export function isBackToClaim({ claims }: Pick<Track, 'claims'>, { to, claim }: Correction): boolean {
  for (let index = claim - 1; index >= 0 && index > claim - MAX_CLAIMS_SEARCHED; index--) {
    if (distance(claims.point(index), to) <= SAME_POSITION_TILES) return true;
  }
  return false;
}

/** A burst of claims may be logged before its corrections, so `from` picks among the recent ones. */
function correctionOf(event: CorrectionEvent, claims: Samples, claimsBefore: number): Correction {
  const { t } = event;
  const from = event.from && pointOf(event.from);
  const last = claims.indexAt(t);
  let claim = claimsBefore > 0 && claims.t(claimsBefore - 1) === t ? claimsBefore - 1 : last;
  for (
    let index = last;
    from && index >= 0 && index > last - MAX_CLAIMS_SEARCHED && claims.t(index) >= t - 1000;
    index--
  ) {
    if (distance(claims.point(index), from) > SAME_POSITION_TILES) continue;
    claim = index;
    break;
  }
  if (claim >= 0 && claims.t(claim) < t - MAX_CLAIM_AGE_MS) claim = -1;
  return {
    t,
    client: from ?? (claim < 0 ? undefined : claims.point(claim)),
    to: pointOf(event.to),
    hasFrom: !!from,
    claim,
  };
}

export function trackOf(rows: Rows, join: JoinEvent | null, serverGaps: readonly TimeRange[]): Track {
  const { values, length } = rows;
  const [positionOffsets, claimOffsets] = [new Int32Array(length), new Int32Array(length)];
  let positionCount = 0;
  let claimCount = 0;
  const events: GameEvent[] = [];
  const corrected: [CorrectionEvent, number][] = [];
  const gaps = [...serverGaps];
  const stays: Stay[] = join ? [{ since: -Infinity, map: join.map, instance: join.instance }] : [];
  for (let index = 0, offset = 0; index < length; index++, offset += ROW_STRIDE) {
    if (values[offset] === RowKind.Pos) positionOffsets[positionCount++] = offset;
    else if (values[offset] === RowKind.Claim) claimOffsets[claimCount++] = offset;
    else {
      const event = rows.event(index);
      if (!event) continue;
      events.push(event);
      if (event.type === 'correction') corrected.push([event, claimCount]);
      else if (event.type === 'gap') gaps.push({ start: event.t, end: event.end });
      else if (event.type === 'effect' && event.kind === 'map' && join) {
        stays.push({ since: event.t, map: event.map, instance: event.instance });
      }
    }
  }
  const claims = new Samples(values, claimOffsets, claimCount);
  const corrections = corrected.map(([event, claimsBefore]) => correctionOf(event, claims, claimsBefore));
  return {
    join,
    positions: new Samples(values, positionOffsets, positionCount),
    claims,
    corrections,
    events,
    gaps,
    stays,
  };
}
