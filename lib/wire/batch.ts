/** The compact encoding: what the agent sends, the journal keeps and the replay loads. */
import type { GameEvent } from '../model/events';
import { type StreamKey, streamOfEvent } from '../model/stream';
import { ByteReader, ByteWriter, WireError } from './bytes';
import { appendEvent, eventsOfRows } from './event-rows';
import { Rows } from './rows';
import { countOfSegment, decodeSegment, encodeSegment } from './segment';

export const COMPACT_CONTENT_TYPE = 'application/vnd.isotrace.batch';

const MAGIC = [0x49, 0x53, 0x4f]; // "ISO"
const VERSION = 1;
/** Among more streams than this, most have a row or two, and room for more would be wasted. */
const MAX_ROOMY_STREAMS = 10_000;

export interface BatchEntry {
  stream: StreamKey;
  segment: Uint8Array;
}

export class BatchWriter {
  eventCount = 0;
  private readonly writer = new ByteWriter();

  constructor() {
    this.reset();
  }

  get byteLength(): number {
    return this.writer.length;
  }

  add(stream: StreamKey, rows: Rows): void {
    if (rows.length > 0) this.addEntry({ stream, segment: encodeSegment(rows) });
  }

  addEntry({ stream, segment }: BatchEntry): void {
    this.writer.text(stream);
    this.writer.block(segment);
    this.eventCount += countOfSegment(segment);
  }

  /** Gives the batch, and leaves the writer ready for the next. */
  finish(): Uint8Array<ArrayBuffer> {
    // No stream has an empty key, so this marks the end, and a cut between two streams shows.
    this.writer.text('');
    const bytes = this.writer.written().slice();
    this.reset();
    return bytes;
  }

  private reset(): void {
    this.eventCount = 0;
    this.writer.length = 0;
    for (const byte of [...MAGIC, VERSION]) this.writer.byte(byte);
  }
}

/** Splits a batch into its streams. The segments are views into `batch`, still encoded. It stops after `maxEntries`. */
export function readBatch(batch: Uint8Array, maxEntries = Infinity): BatchEntry[] {
  const reader = new ByteReader(batch);
  if (!MAGIC.every((byte) => reader.byte() === byte)) throw new WireError('expected it to begin with "ISO"');
  const version = reader.byte();
  if (version !== VERSION) throw new WireError(`expected version ${VERSION}, found ${version}`);
  const entries: BatchEntry[] = [];
  for (let stream = reader.name(); stream !== ''; stream = reader.name()) {
    if (entries.push({ stream, segment: reader.block() }) === maxEntries) return entries;
  }
  if (reader.remaining > 0) throw new WireError(`found ${reader.remaining} bytes after the end`);
  return entries;
}

/** Sorts events into their streams, each in the order given. */
export class StreamRows extends Map<StreamKey, Rows> {
  rowsOf(stream: StreamKey): Rows {
    let rows = this.get(stream);
    if (!rows) {
      rows = new Rows(this.size < MAX_ROOMY_STREAMS ? undefined : 1);
      this.set(stream, rows);
    }
    return rows;
  }

  addEvent(event: GameEvent, json?: string): void {
    appendEvent(this.rowsOf(streamOfEvent(event)), event, json);
  }

  addBatch(batch: Uint8Array): this {
    for (const { stream, segment } of readBatch(batch)) decodeSegment(segment, this.rowsOf(stream));
    return this;
  }

  toBatch(): Uint8Array<ArrayBuffer> {
    const writer = new BatchWriter();
    for (const [stream, rows] of this) writer.add(stream, rows);
    return writer.finish();
  }
}

export function batchFromEvents(events: Iterable<GameEvent>): Uint8Array<ArrayBuffer> {
  const streams = new StreamRows();
  for (const event of events) streams.addEvent(event);
  return streams.toBatch();
}

export function eventsFromBatch(batch: Uint8Array): GameEvent[] {
  return readBatch(batch).flatMap(({ stream, segment }) => eventsOfRows(decodeSegment(segment), stream));
}
