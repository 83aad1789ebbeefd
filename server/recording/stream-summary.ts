import type { GridBox } from '@/lib/geometry/box';
import { extentOfRows, unpackExtent } from '@/lib/intake/extents';
import type { GameEvent } from '@/lib/model/events';
import type { TimeRange } from '@/lib/model/page';
import type { StreamKey } from '@/lib/model/stream';
import { readBatch } from '@/lib/wire/batch';
import { RowKind, Rows } from '@/lib/wire/rows';
import { countOfSegment, decodeSegment } from '@/lib/wire/segment';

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

/** Gives the events that are not samples, in order of arrival. */
function eventsOf(rows: Rows): GameEvent[] {
  const events: GameEvent[] = [];
  for (let index = 0; index < rows.length; index++) {
    if (rows.kind(index) === RowKind.Event) events.push(JSON.parse(rows.texts.get(index) as string));
  }
  return events;
}

function decoded(segment: Uint8Array): Rows {
  scratch.clear();
  return decodeSegment(segment, scratch);
}

/** With `extents`, a segment of nothing but samples, which most are, is not decoded. */
export function summariseBatch(body: Uint8Array, extents?: Float64Array): StreamSummary[] {
  const summaries: StreamSummary[] = [];
  const entries = readBatch(body);
  for (let place = 0; place < entries.length; place++) {
    const { stream, segment } = entries[place];
    const eventCount = countOfSegment(segment);
    if (eventCount === 0) continue;
    const { start, end, box, hasEvents } = extents ? unpackExtent(extents, place) : extentOfRows(decoded(segment));
    const events = hasEvents ? eventsOf(extents ? decoded(segment) : scratch) : [];
    let corrections = 0;
    for (const { type } of events) if (type === 'correction') corrections++;
    summaries.push({ stream, segment, start, end, eventCount, corrections, events, box });
  }
  return summaries;
}
