import type { IngestResult } from '@/lib/model/events';
import type { Landmark } from './landmarks';
import type { SessionUpdate } from './sessions';

/** The first answer to a batch that came with an idempotency key. */
export interface Receipt {
  key: string;
  bodyDigest: Uint8Array;
  result: IngestResult;
}

export interface JournalEntry {
  id: number;
  receivedAt: number;
  /** The batch in the compact encoding; `undefined` when its checksum fails. */
  body: Uint8Array | undefined;
}

/** What one group commit writes, all or nothing. */
export interface JournalCommit {
  receivedAt: number;
  bodies: Uint8Array[];
  receipts: Receipt[];
  sessions: SessionUpdate[];
  landmarks: Landmark[];
}

/** Whole batches, from their acknowledgement until they are sealed into chunks. */
export interface Journal {
  /** Resolves, with a rising id for each body, once everything is on disk. */
  commit(commit: JournalCommit): Promise<number[]>;
  findReceipt(key: string): Promise<Receipt | undefined>;
  entriesAfter(id: number, limit: number): Promise<JournalEntry[]>;
  /** The highest id ever given, trimmed or not. */
  lastId(): Promise<number>;
  trim(throughId: number): Promise<void>;
  /** Looks at some receipts after `key`, and gives the last of them, or `undefined` at the end. */
  expireReceipts(receivedBefore: number, key: string): Promise<string | undefined>;
}
