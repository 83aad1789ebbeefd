import type { EventType } from '../model/events';
import { serverStream } from '../model/stream';
import { BatchWriter, readBatch } from '../wire/batch';
import { appendEvent, TIME_OF_UNTIMED } from '../wire/event-rows';
import { Rows } from '../wire/rows';
import { decodeSegment } from '../wire/segment';

/** When the queue is full, lower ranks are dropped first. */
const Rank = { Position: 0, Other: 1, Correction: 2, Lifecycle: 3 } as const;

const RANKS: Partial<Record<EventType, number>> = {
  pos: Rank.Position,
  claim: Rank.Position,
  seen: Rank.Position,
  correction: Rank.Correction,
  join: Rank.Lifecycle,
  leave: Rank.Lifecycle,
  server: Rank.Lifecycle,
  map: Rank.Lifecycle,
  gap: Rank.Lifecycle,
};

function rankOfRow(rows: Rows, index: number): number {
  const event = rows.event(index);
  return event ? (RANKS[event.type] ?? Rank.Other) : Rank.Position;
}

interface QueuedBatch {
  body: Uint8Array;
  /** Every rank below this has been dropped from it. */
  lowestRank: number;
}

/**
 * Batches that wait to be sent, within a budget of bytes. Over it, the oldest events of the lowest rank
 * go, and the next batch that is taken reports them as a `gap`.
 */
export class BatchQueue {
  byteLength = 0;
  droppedCount = 0;
  private readonly batches: QueuedBatch[] = [];
  private readonly writer = new BatchWriter();
  private gap: { t: number; end: number; dropped: number } | undefined;

  constructor(
    private readonly server: string,
    private readonly maxBytes: number,
    private readonly report: (error: Error) => void,
  ) {}

  get isEmpty(): boolean {
    return this.batches.length === 0 && !this.gap;
  }

  push(body: Uint8Array): void {
    this.batches.push({ body, lowestRank: Rank.Position });
    this.byteLength += body.length;
    if (this.byteLength <= this.maxBytes) return;
    if (!this.gap) this.report(new Error('the queue is full, so the oldest positions are being dropped'));
    for (let rank: number = Rank.Position; this.byteLength > this.maxBytes; rank++) this.shed(rank);
  }

  /** The next batch to send. From here on it never changes, so that a retry matches its key. */
  take(): Uint8Array | undefined {
    const body = this.batches.shift()?.body;
    this.byteLength -= body?.length ?? 0;
    if (!this.gap) return body;
    const rows = new Rows(1);
    appendEvent(rows, { type: 'gap', server: this.server, ...this.gap });
    this.gap = undefined;
    this.writer.add(serverStream(this.server), rows);
    for (const entry of body ? readBatch(body) : []) this.writer.addEntry(entry);
    return this.writer.finish();
  }

  /** Counts a batch that the collector refused for good as lost. */
  discard(body: Uint8Array): void {
    for (const { segment } of readBatch(body)) {
      const rows = decodeSegment(segment);
      for (let index = 0; index < rows.length; index++) this.noteDropped(rows, index);
    }
  }

  discardAll(): void {
    for (const { body } of this.batches.splice(0)) this.discard(body);
    this.byteLength = 0;
  }

  private shed(rank: number): void {
    for (let place = 0; place < this.batches.length && this.byteLength > this.maxBytes; place++) {
      const batch = this.batches[place];
      if (batch.lowestRank > rank) continue;
      this.byteLength -= batch.body.length;
      const body = this.withoutRank(batch.body, rank);
      if (body) {
        this.batches[place] = { body, lowestRank: rank + 1 };
        this.byteLength += body.length;
      } else {
        this.batches.splice(place--, 1);
      }
    }
  }

  private withoutRank(body: Uint8Array, rank: number): Uint8Array | undefined {
    for (const { stream, segment } of readBatch(body)) {
      const rows = decodeSegment(segment);
      const kept = rows.filter((index) => {
        if (rankOfRow(rows, index) > rank) return true;
        this.noteDropped(rows, index);
        return false;
      });
      this.writer.add(stream, kept);
    }
    return this.writer.eventCount > 0 ? this.writer.finish() : undefined;
  }

  private noteDropped(rows: Rows, index: number): void {
    const event = rows.event(index);
    const t = rows.time(index);
    // A lost gap lives on in the next one.
    const { end, dropped = 0 } = event?.type === 'gap' ? event : { end: t, dropped: 1 };
    if (event?.type !== 'gap') this.droppedCount++;
    if (t === TIME_OF_UNTIMED) return;
    this.gap ??= { t, end, dropped: 0 };
    this.gap.t = Math.min(this.gap.t, t);
    this.gap.end = Math.max(this.gap.end, end);
    this.gap.dropped += dropped;
  }
}
