/** A window is a fixed, aligned stretch of some sessions: the unit that a replay loads, keeps and forgets. */
import type { TimeRange } from '../model/page';
import type { Actor, RecordingGap } from '../model/replay';
import { sessionStream } from '../model/stream';
import { Track } from '../track/track';
import { BatchWriter, StreamRows } from '../wire/batch';
import { ByteReader, ByteWriter } from '../wire/bytes';
import { Rows } from '../wire/rows';

export const WINDOW_MS = 15_000;
/** The frame diff loads a session in stretches this long, counted from its start. */
export const SECTION_MS = 90 * 60_000;
export const WINDOW_CONTENT_TYPE = 'application/vnd.isotrace.window';

/** The followed session comes apart from the others, so that a crowd never delays it. */
export type WindowPart = 'own' | 'near';

export interface WindowHeader {
  actors: Actor[];
  gaps: RecordingGap[];
  /** How many further sessions were near, and left out to bound the reply. */
  omitted: number;
}

export interface WindowContent extends WindowHeader {
  streams: StreamRows;
}

export interface ReplayWindow extends TimeRange {
  tracks: Map<string, Track>;
  omitted: number;
}

export function windowIndexAt(t: number): number {
  return Math.floor(t / WINDOW_MS);
}

export function rangeOfWindow(index: number): TimeRange {
  return { start: index * WINDOW_MS, end: (index + 1) * WINDOW_MS };
}

/** The header as JSON, then a batch in the compact encoding. */
export function encodeWindow(header: WindowHeader, batch = new BatchWriter()): Uint8Array<ArrayBuffer> {
  const writer = new ByteWriter();
  writer.text(JSON.stringify(header));
  writer.block(batch.finish());
  return writer.written().slice();
}

export function decodeWindow(bytes: Uint8Array): WindowContent {
  const reader = new ByteReader(bytes);
  const header = JSON.parse(reader.text()) as WindowHeader;
  return { ...header, streams: new StreamRows().addBatch(reader.block()) };
}

export function openWindow(bytes: Uint8Array, index: number, part: WindowPart): ReplayWindow {
  const { actors, gaps, omitted, streams } = decodeWindow(bytes);
  const tracks = new Map<string, Track>();
  for (const actor of actors) {
    const rows = streams.get(sessionStream(actor.id)) ?? new Rows(0);
    tracks.set(actor.id, new Track(actor, rows, gaps, { keepRows: part === 'own' }));
  }
  return { ...rangeOfWindow(index), tracks, omitted };
}
