import type {
  AuditEntry,
  AuditQuery,
  Case,
  CaseQuery,
  CaseStatus,
  ChargeOutcome,
  Exhibit,
  Report,
} from '@/lib/model/case';
import type { Comparison } from '@/lib/model/moment';
import type { Page } from '@/lib/model/page';
import type { ExhibitBrief } from '@/lib/review/weigh';

export type NewAuditEntry = Omit<AuditEntry, 'id' | 'case'>;

/** Everything that changes in one case at once. */
export interface CaseWrite {
  /** A new case has the id 0. */
  record: Case;
  /** Added, or replaced by their ids. */
  exhibits: Exhibit[];
  reports: Report[];
  removedExhibits: string[];
  removedReports: string[];
  /** A `decided` entry also marks what stands as decided and counts the outcome; `reopened` takes the count back. */
  entries: NewAuditEntry[];
}

export interface CaseStore {
  list(query: CaseQuery): Promise<Page<Case>>;
  counts(): Promise<Record<CaseStatus, number>>;
  get(id: number): Promise<Case | undefined>;
  ofPlayer(player: string): Promise<Case | undefined>;
  /** All or nothing. Gives each case's id. */
  write(writes: CaseWrite[]): Promise<number[]>;
  /** With its exhibits, reports and the personal part of its audit entries. Its outcome stays counted. */
  remove(id: number): Promise<void>;

  briefs(id: number): Promise<ExhibitBrief[]>;
  /** In the order of `findingIds`. */
  exhibits(id: number, findingIds: string[]): Promise<Exhibit[]>;
  exhibitsOfSessions(sessions: string[]): Promise<Exhibit[]>;
  /** Those of `sessions` that have an exhibit. */
  sessionsAmong(sessions: string[]): Promise<string[]>;
  /** Sessions that have an exhibit, by id. */
  sessionsAfter(session: string, limit: number): Promise<string[]>;
  /** Newest first. */
  reports(id: number): Promise<Report[]>;
  /** The players whose cases hold a report by this one. */
  playersReportedBy(player: string): Promise<string[]>;

  /** Other players' recordings expire, so a decision keeps the figures that it was shown. */
  keepComparison(id: number, moment: string, comparison: Comparison): Promise<void>;
  keptComparison(id: number, moment: string): Promise<Comparison | undefined>;
  outcomes(): Promise<ChargeOutcome[]>;
}

export interface AuditStore {
  /** Newest first. */
  list(query: AuditQuery): Promise<Page<AuditEntry>>;
  append(caseId: number | null, entry: NewAuditEntry): Promise<void>;
  /** The oldest entries that have not been handed to the webhooks. */
  unannounced(limit: number): Promise<AuditEntry[]>;
  noteAnnounced(throughId: number): Promise<void>;
}

export interface ReviewStores {
  cases: CaseStore;
  audit: AuditStore;
}
