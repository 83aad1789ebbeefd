import type { Finding } from '@/lib/model/finding';
import type { Page, PageQuery, TimeRange } from '@/lib/model/page';
import type { Bookmark, ClientLogInfo } from '@/lib/model/replay';

export interface BookmarkQuery extends PageQuery {
  session?: string;
}

export interface BookmarkStore {
  add(bookmark: Omit<Bookmark, 'id'>): Promise<Bookmark>;
  get(id: number): Promise<Bookmark | undefined>;
  /** Newest first. */
  list(query: BookmarkQuery): Promise<Page<Bookmark>>;
  setNote(id: number, note: string): Promise<void>;
  remove(id: number): Promise<void>;
  idsOfSessions(sessions: string[]): Promise<number[]>;
}

/** A client's own per-frame log, one for each session at most. */
export interface ClientLogStore {
  put(session: string, info: ClientLogInfo, body: Uint8Array): Promise<void>;
  get(session: string): Promise<{ info: ClientLogInfo; body: Uint8Array } | undefined>;
  remove(sessions: string[]): Promise<void>;
}

/** What came with a clip, apart from events. Its findings were made with the whole population in view. */
export interface ClipRecord extends TimeRange {
  findings: Finding[];
}

/** By the session that each opened clip follows. */
export interface ClipStore {
  put(session: string, clip: ClipRecord): Promise<void>;
  get(session: string): Promise<ClipRecord | undefined>;
  remove(sessions: string[]): Promise<void>;
}

export interface WorkbenchStores {
  bookmarks: BookmarkStore;
  clientLogs: ClientLogStore;
  clips: ClipStore;
}
