import type { GameEvent } from '../model/events';
import { MAX_LINE_BYTES } from '../model/limits';
import type { StreamKey } from '../model/stream';
import { BatchWriter } from '../wire/batch';
import { appendEvent } from '../wire/event-rows';
import { Rows } from '../wire/rows';
import type { AgentSettings } from './options';

/** Encoding this many takes a millisecond or two, which is the longest that the host waits at once. */
const MAX_BATCH_ROWS = 16_384;
const MAX_BATCH_BYTES = 256 * 1024;
/** Bounds memory in a host that does not yield to its event loop for a long time. */
const MAX_BUFFERED_ROWS = 256;

/** The rows of one stream that are not yet encoded. */
export class StreamBuffer {
  readonly rows = new Rows();
  isWaiting = false;

  constructor(readonly stream: StreamKey) {}
}

/** Collects rows by stream, and encodes them into batches a slice at a time. */
export class Recorder {
  /** The frame that events carry; NaN before the first numbered tick. */
  frame = NaN;
  isClosed = false;
  private waiting: StreamBuffer[] = [];
  private nextWaiting = 0;
  private readonly writer = new BatchWriter();
  private readonly maxBatchBytes: number;

  constructor(
    readonly settings: AgentSettings,
    private readonly onBatch: (body: Uint8Array) => void,
  ) {
    // Several batches must fit in the queue, or it could not choose what to drop.
    this.maxBatchBytes = Math.min(MAX_BATCH_BYTES, settings.maxQueueBytes / 4);
  }

  /** NaN when the agent is closed or the host's clock fails, and nothing should be recorded. */
  now(): number {
    if (this.isClosed) return NaN;
    try {
      const t = this.settings.now();
      if (Number.isFinite(t)) return t;
      throw new Error(`the clock gave ${t}, not Unix milliseconds`);
    } catch (error) {
      this.settings.report(error);
      return NaN;
    }
  }

  /** Call before adding a row to a buffer. */
  open(buffer: StreamBuffer): Rows {
    if (!buffer.isWaiting) {
      buffer.isWaiting = true;
      this.waiting.push(buffer);
    } else if (buffer.rows.length >= MAX_BUFFERED_ROWS) {
      this.encode(buffer);
    }
    return buffer.rows;
  }

  /** Stamps an event with time and frame unless it has its own. `fixed` wins over the host's `fields`. */
  record(buffer: StreamBuffer, fixed: Partial<GameEvent>, fields?: object): void {
    try {
      if (this.isClosed) return;
      const event = { ...fields, ...fixed } as GameEvent;
      if (event.t === undefined && !Number.isNaN(this.frame)) event.frame ??= this.frame;
      event.t ??= this.now();
      if (!Number.isFinite(event.t)) throw new Error(`a ${event.type} event has no usable "t"`);
      const rows = this.open(buffer);
      appendEvent(rows, event);
      if ((rows.texts.get(rows.length - 1)?.length ?? 0) > MAX_LINE_BYTES) {
        rows.texts.delete(--rows.length);
        throw new Error(`a ${event.type} event is over the limit of ${MAX_LINE_BYTES} bytes`);
      }
    } catch (error) {
      this.settings.report(error);
    }
  }

  /** Encodes what is waiting now, and lets the host run after each batch. */
  async flush(): Promise<void> {
    for (let left = this.waiting.length - this.nextWaiting; left > 0; left--) {
      const buffer = this.waiting[this.nextWaiting];
      if (!buffer) break;
      this.nextWaiting++;
      buffer.isWaiting = false;
      if (this.encode(buffer)) await new Promise(setImmediate);
    }
    this.waiting = this.waiting.slice(this.nextWaiting);
    this.nextWaiting = 0;
    if (this.writer.eventCount > 0) this.onBatch(this.writer.finish());
  }

  /** Gives true when that completed a batch. */
  private encode({ stream, rows }: StreamBuffer): boolean {
    this.writer.add(stream, rows);
    rows.clear();
    if (this.writer.eventCount < MAX_BATCH_ROWS && this.writer.byteLength < this.maxBatchBytes) return false;
    this.onBatch(this.writer.finish());
    return true;
  }
}
