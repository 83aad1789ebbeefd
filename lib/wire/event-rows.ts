/** Converts between the contract's events and rows, exactly in both directions. */
import type { GameEvent } from '../model/events';
import { ownerOfStream, type StreamKey } from '../model/stream';
import { exactJson, exactNumber, numberAsParsed } from './exact-json';
import { Field, ROW_STRIDE, RowKind, type Rows } from './rows';

interface SampleLayout {
  type: 'pos' | 'claim' | 'tick';
  kind: RowKind;
  owner: 'session' | 'server';
  /** The numeric fields that have a column, but for `t` and the pair `expected`. */
  columns: ReadonlyMap<string, Field>;
}

const TIMING: [string, Field][] = [
  ['seq', Field.Seq],
  ['frame', Field.Frame],
];
const PLACE: [string, Field][] = [...TIMING, ['col', Field.Col], ['row', Field.Row], ['height', Field.Height]];

export const SAMPLE_LAYOUTS: readonly SampleLayout[] = [
  { type: 'pos', kind: RowKind.Pos, owner: 'session', columns: new Map(PLACE) },
  {
    type: 'claim',
    kind: RowKind.Claim,
    owner: 'session',
    columns: new Map([
      ...PLACE,
      ['clientFrame', Field.ClientFrame],
      ['clientT', Field.ClientT],
      ['rttMs', Field.RttMs],
    ]),
  },
  {
    type: 'tick',
    kind: RowKind.Tick,
    owner: 'server',
    columns: new Map([...TIMING, ['durationMs', Field.DurationMs]]),
  },
];

/** A `map` without `t` holds from the beginning, so it sorts before any real time. */
export const TIME_OF_UNTIMED = -(2 ** 50);

export function layoutOfKind(kind: RowKind): SampleLayout {
  return SAMPLE_LAYOUTS[kind - 1];
}

/** Adds an event to its stream's rows. `json` is its text, where the caller has that already. */
export function appendEvent(rows: Rows, event: GameEvent, json?: string): void {
  const layout = SAMPLE_LAYOUTS.find(({ type }) => type === event.type);
  if (layout && appendSample(rows, layout, event as unknown as Record<string, unknown>, json !== undefined)) return;
  const text = json ?? exactJson(event);
  const offset = rows.add(RowKind.Event, event.t ?? TIME_OF_UNTIMED);
  if (Number.isFinite(event.seq)) rows.values[offset + Field.Seq] = event.seq as number;
  rows.texts.set(rows.length - 1, text);
}

/** Gives false, and adds nothing, when a column cannot hold one of the event's values. */
function appendSample(rows: Rows, layout: SampleLayout, event: Record<string, unknown>, isParsed: boolean): boolean {
  const offset = rows.add(layout.kind, event.t as number);
  const { values } = rows;
  let rest: Record<string, unknown> | undefined;
  let fits = true;
  for (const key in event) {
    const value = event[key];
    if (key === 'type' || key === 't' || key === layout.owner || value === undefined) continue;
    const field = layout.columns.get(key);
    if (field !== undefined) {
      fits &&= Number.isFinite(value);
      if (fits) values[offset + field] = value as number;
    } else if (key === 'expected' && layout.kind === RowKind.Claim) {
      const pair = value as number[];
      fits &&= Array.isArray(pair) && pair.length === 2 && pair.every(Number.isFinite);
      if (fits) values.set(pair, offset + Field.ExpectedCol);
    } else {
      // No prototype, so that a field named __proto__ stays a field.
      rest ??= Object.create(null) as Record<string, unknown>;
      rest[key] = value;
    }
  }
  rows.length--;
  if (!fits) return false;
  if (rest) rows.texts.set(rows.length, exactJson(rest, isParsed ? numberAsParsed : exactNumber));
  rows.length++;
  return true;
}

/** A row as one line of NDJSON, without the line break. */
export function jsonOfRow(rows: Rows, index: number, stream: StreamKey): string {
  const kind = rows.kind(index);
  const text = rows.texts.get(index);
  if (kind === RowKind.Event) return text as string;
  const { type, owner, columns } = layoutOfKind(kind);
  const { values } = rows;
  const offset = index * ROW_STRIDE;
  const ownerId = JSON.stringify(ownerOfStream(stream));
  let json = `{"type":"${type}","${owner}":${ownerId},"t":${exactNumber(values[offset + Field.T])}`;
  for (const [name, field] of columns) {
    const value = values[offset + field];
    if (!Number.isNaN(value)) json += `,"${name}":${exactNumber(value)}`;
  }
  const expectedCol = values[offset + Field.ExpectedCol];
  if (!Number.isNaN(expectedCol)) {
    json += `,"expected":[${exactNumber(expectedCol)},${exactNumber(values[offset + Field.ExpectedRow])}]`;
  }
  return text === undefined ? `${json}}` : `${json},${text.slice(1)}`;
}

/** Any row as an event. Convenient, and too slow for a loop over all samples. */
export function eventOfRow(rows: Rows, index: number, stream: StreamKey): GameEvent {
  return rows.event(index) ?? (JSON.parse(jsonOfRow(rows, index, stream)) as GameEvent);
}

export function eventsOfRows(rows: Rows, stream: StreamKey): GameEvent[] {
  return Array.from({ length: rows.length }, (_, index) => eventOfRow(rows, index, stream));
}
