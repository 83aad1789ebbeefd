import type { Cause, Finding } from './finding';
import type { PageQuery } from './page';

export const DECISIONS = ['cheating', 'innocent', 'not-enough-evidence'] as const;
export type Decision = (typeof DECISIONS)[number];

export const DECISION_LABELS: Record<Decision, string> = {
  cheating: 'Cheating',
  innocent: 'Innocent',
  'not-enough-evidence': 'Not enough evidence',
};

/** `withdrawn` is a case that lost all its evidence before anyone had taken it up. */
export const CASE_STATUSES = ['open', 'decided', 'withdrawn'] as const;
export type CaseStatus = (typeof CASE_STATUSES)[number];

/** What a case rests on: a finding's cause, a player's report, or a GM's own suspicion. */
export type Charge = Cause | 'report' | 'referral';

export const MAX_CASE_NOTE_LENGTH = 4000;

export interface Ruling {
  decision: Decision;
  note: string;
  by: string;
  at: number;
}

/** All suspicion of one player. A player has one case, for good; it reopens when there is more to say. */
export interface Case {
  id: number;
  player: string;
  name: string | null;
  status: CaseStatus;
  /** Why a decided case is open again. */
  returnedFor: 'evidence-withdrawn' | 'new-evidence' | 'second-look' | null;
  /** Rises with each change that a GM must have seen before acting. Send it back with an action. */
  revision: number;
  assignee: string | null;
  /** The latest. It stays while the case is open again, until the next replaces it. */
  ruling: Ruling | null;
  /** From 0 to 1. The queue is in this order. */
  strength: number;
  /** The strongest first. */
  charges: Charge[];
  /** The strongest finding's summary, or else the latest report's text. */
  headline: string;
  findings: number;
  withdrawnFindings: number;
  /** How many different players reported this one. */
  reporters: number;
  /** The game's time of the latest evidence. */
  lastSeen: number;
  openedAt: number;
  changedAt: number;
}

/** A finding as the case holds it, which outlives the recording. */
export interface Exhibit {
  finding: Finding;
  /** It was part of the case at the latest decision. */
  isDecided: boolean;
  withdrawal: Withdrawal | null;
}

export interface Withdrawal {
  at: number;
  /** What diagnosis says now; `null` when it finds nothing wrong there at all. */
  instead: Pick<Finding, 'cause' | 'summary'> | null;
}

/** A person's word: a player's report from the game, or a GM's referral. */
export interface Report {
  id: string;
  kind: 'report' | 'referral';
  /** The reporter's player id, or the GM's name. */
  by: string | null;
  t: number;
  text: string;
  /** The accused's session at that time. */
  session: string | null;
  isDecided: boolean;
}

export type AuditAction =
  'opened' | 'assigned' | 'decided' | 'reopened' | 'evidence-withdrawn' | 'new-evidence' | 'erased';

/** The part of an audit entry that tells of a player, and goes when they are erased. */
export interface AuditDetail {
  player: string;
  name: string | null;
  note: string;
  /** The ids of the findings concerned. */
  findings: string[];
}

export interface AuditEntry {
  id: number;
  at: number;
  /** `null` for the erasure of a player who had none. */
  case: number | null;
  action: AuditAction;
  /** `null` when Isotrace did it. */
  by: string | null;
  /** For `decided` the new decision; for a case that opens again, the one in question. */
  decision: Decision | null;
  assignee: string | null;
  charges: Charge[];
  detail: AuditDetail | null;
}

export interface CaseFile extends Case {
  /** Standing ones first, then new ones, then the strongest. Of very many, only the first are given. */
  exhibits: Exhibit[];
  /** Newest first. */
  reports: Report[];
  /** Newest first. */
  history: AuditEntry[];
}

export interface CaseQuery extends PageQuery {
  /** Open cases come by rank, and the others newest first. */
  status?: CaseStatus;
  player?: string;
  assignee?: string;
  /** Leaves out cases that are assigned to someone other than this user. */
  availableTo?: string;
  charge?: Charge;
  /** Part of a player id or name. */
  search?: string;
}

export interface AuditQuery extends PageQuery {
  case?: number;
}

/** How GMs decided the cases that rested on one charge. A case counts once, by its latest decision. */
export interface ChargeOutcome {
  charge: Charge;
  upheld: number;
  overturned: number;
  unproven: number;
}

export interface ReviewSummary {
  counts: Record<CaseStatus, number>;
  /** The users to whom a case can be assigned. */
  reviewers: string[];
}
