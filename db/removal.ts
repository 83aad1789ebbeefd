import type { MarkEvent } from '@/lib/model/events';
import type { StreamKey } from '@/lib/model/stream';
import type { Chunk } from './chunks';

export interface ExpiredChunks {
  count: number;
  /** Streams that have no chunk left. They stay listed until `removeStreams`. */
  emptied: StreamKey[];
  /** Pass it back to go on; `undefined` when no chunk is left to look at. */
  next: ExpiryCursor | undefined;
}

export interface ExpiryCursor {
  receivedAt: number;
  id: number;
}

/** Deleting recorded data, for retention and for privacy requests. Each call is a short transaction. */
export interface RemovalStore {
  /** Looks at the next `limit` chunks in order of receipt, and deletes those that are neither pinned nor waiting to be shipped. */
  expireChunks(receivedBefore: number, after: ExpiryCursor | undefined, limit: number): Promise<ExpiredChunks>;
  /** Streams that are listed and have no chunk, as a crash after `expireChunks` leaves them. */
  emptyStreams(after: StreamKey): Promise<{ emptied: StreamKey[]; next: StreamKey | undefined }>;
  /**
   * Deletes old marks other than deploys, and old `object` events that a later one has replaced.
   * Gives the id to go on after, or `undefined` at the end.
   */
  expireLandmarks(receivedBefore: number, afterId: number): Promise<number | undefined>;
  /** Everything of these streams and their sessions, pinned or not. */
  removeStreams(streams: StreamKey[]): Promise<void>;
  /** The marks that a player made or is accused in. */
  marksOfPlayer(player: string): Promise<MarkEvent[]>;
  removeMarksOfPlayer(player: string): Promise<void>;
  /** Puts a new body in place of a chunk's, or deletes the chunk if it now has no events. */
  rewriteChunk(stream: StreamKey, chunk: Chunk): Promise<void>;
}
