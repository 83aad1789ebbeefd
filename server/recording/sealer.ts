import { setImmediate as yieldToOthers } from 'node:timers/promises';
import { type Keyframe, MAX_CHUNK_SPAN_MS, type SealedRun } from '@/db/chunks';
import type { Store } from '@/db/store';
import { extentOfRows } from '@/lib/intake/extents';
import { kindOfStream, type StreamKey } from '@/lib/model/stream';
import { indexAfter, sortRows } from '@/lib/track/order';
import { standingRows, statefulRows } from '@/lib/track/standing';
import { Rows } from '@/lib/wire/rows';
import type { Signal } from '../engine/signal';
import { Turns } from '../turns';
import { encodeChunk } from './chunk-codec';
import type { Head, Run } from './head';
import type { Recording } from './recording';

const MAX_CHUNK_EVENTS = 4096;
/** One transaction's worth: some tens of milliseconds, after which ingest and queries get their turn. */
const SLICE_EVENTS = 50_000;
const SLICE_RUNS = 200;

/** A minute of one player is a chunk large enough to compress well. */
const MAX_HEAD_AGE_MS = 60_000;
const MIN_EARLY_SEAL_BYTES = 16 * 1024 * 1024;
const MAX_EARLY_SEAL_BYTES = 160 * 1024 * 1024;
const EARLY_SEAL_BYTES_PER_STREAM = 16 * 1024;

interface SealerParts {
  store: Store;
  head: Head;
  recording: Recording;
  now: () => number;
  /** How many streams the head may hold. */
  maxStreams: number;
  beforeTrim: Signal;
}

/** Moves the head into chunks, and then trims the journal. */
export class Sealer {
  /** The size of the head when it was last sealed, which the journal is likely to need again. */
  lastSealedBytes = 0;
  private lastSealedAt: number;
  private trimmedThrough = -1;
  private readonly turns = new Turns();
  private readonly scratch = new Rows(MAX_CHUNK_EVENTS);

  constructor(private readonly parts: SealerParts) {
    this.lastSealedAt = parts.now();
  }

  get isDue(): boolean {
    const { head, now, maxStreams } = this.parts;
    const earlyBytes = Math.max(MIN_EARLY_SEAL_BYTES, head.streamCount * EARLY_SEAL_BYTES_PER_STREAM);
    return (
      head.hasFullRun ||
      head.streamCount > maxStreams ||
      head.byteLength >= Math.min(earlyBytes, MAX_EARLY_SEAL_BYTES) ||
      now() - this.lastSealedAt >= MAX_HEAD_AGE_MS
    );
  }

  /** Seals everything that has been acknowledged so far. */
  seal(): Promise<void> {
    return this.exclusively(() => this.sealHead());
  }

  /** Runs work that must not overlap a seal, such as deleting chunks. */
  exclusively<Result>(work: () => Promise<Result>): Promise<Result> {
    return this.turns.take(work);
  }

  /**
   * Each slice records how far its streams are sealed, in the transaction that stores their chunks. So a
   * crash before the trim doubles nothing: recovery skips those parts of the journal.
   */
  private async sealHead(): Promise<void> {
    const { head, store, now, beforeTrim } = this.parts;
    const throughBatch = head.announcedBatch;
    this.lastSealedAt = now();
    this.lastSealedBytes = head.byteLength;
    head.hasFullRun = false;
    if (throughBatch === this.trimmedThrough) return;
    await beforeTrim.emit();

    const isWaiting = (stream: StreamKey): boolean => head.runsOf(stream)[0]?.firstBatch <= throughBatch;
    for (let streams = head.streams(); streams.length > 0; streams = streams.filter(isWaiting)) {
      for (let next = 0; next < streams.length; ) {
        next = await this.sealSlice(streams, next);
        await yieldToOthers();
      }
    }
    await store.journal.trim(throughBatch);
    this.trimmedThrough = throughBatch;
  }

  /** Seals the oldest run of some streams, from `first` on, and gives the place of the next. */
  private async sealSlice(streams: StreamKey[], first: number): Promise<number> {
    const { head, store } = this.parts;
    const taken: { run: Run; sealed: SealedRun }[] = [];
    let next = first;
    for (let eventCount = 0; next < streams.length && eventCount < SLICE_EVENTS && taken.length < SLICE_RUNS; next++) {
      const [run] = head.runsOf(streams[next]);
      if (!run) continue;
      run.isFrozen = true;
      eventCount += run.eventCount;
      taken.push({ run, sealed: await this.encodeRun(streams[next], run) });
    }
    await store.chunks.seal(taken.map(({ sealed }) => sealed));
    for (const { run, sealed } of taken) head.remove(sealed.stream, run);
    return next;
  }

  private async encodeRun(stream: StreamKey, run: Run): Promise<SealedRun> {
    this.scratch.clear();
    const rows = sortRows(run.decodeInto(this.scratch));
    const chunks: SealedRun['chunks'] = [];
    const parts: Rows[] = [];
    for (let from = 0; from < rows.length; ) {
      const start = rows.time(from);
      const to = Math.min(from + MAX_CHUNK_EVENTS, indexAfter(rows, start + MAX_CHUNK_SPAN_MS));
      const part = rows.slice(from, to);
      parts.push(part);
      const extent = { start, end: rows.time(to - 1), eventCount: part.length, box: extentOfRows(part).box };
      chunks.push({ ...extent, lastBatch: run.lastBatch, part: chunks.length, body: encodeChunk(part) });
      from = to;
    }
    const keyframes = await this.keyframesAt(stream, run, parts);
    const { lastBatch, receivedAt, corrections } = run;
    return { stream, lastBatch, receivedAt, corrections, chunks, keyframes };
  }

  /** A keyframe at the end of each new chunk. */
  private async keyframesAt(stream: StreamKey, run: Run, parts: Rows[]): Promise<Keyframe[]> {
    const kind = kindOfStream(stream);
    if (kind !== 'session' && kind !== 'server') return [];
    const { rows: sealed } = await this.parts.recording.sealedBefore(stream, run);
    for (const part of parts) sealed.append(statefulRows(part));
    const all = sortRows(sealed);
    let standing = new Rows(0);
    let from = 0;
    return parts.map((part) => {
      const end = part.time(part.length - 1);
      const to = indexAfter(all, end);
      standing.append(all, from, to);
      standing = standingRows(standing);
      from = to;
      return { t: end, body: encodeChunk(standing) };
    });
  }
}
