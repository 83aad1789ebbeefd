import type { Cause, FindingKind, FindingQuery, Verdict } from './finding';
import { CAUSE_LABELS } from './labels';

export const PROBLEM_STATES = ['open', 'resolved', 'muted', 'regressed'] as const;
export type ProblemState = (typeof PROBLEM_STATES)[number];

/** A person sets these. `regressed` is what a resolved problem becomes when it happens again. */
export const SETTABLE_PROBLEM_STATES = ['open', 'resolved', 'muted'] as const;
export type SettableProblemState = (typeof SETTABLE_PROBLEM_STATES)[number];

/** Findings by the time that they began, in equal steps from `start`. */
export interface Trend {
  start: number;
  stepMs: number;
  counts: number[];
}

/** The findings of one cause and origin. Under a filter, the figures are those of the findings that match. */
export interface Problem {
  id: string;
  cause: Cause;
  verdict: Verdict;
  /** What its findings share beside the cause, such as `server eu-1` or `knockback effects`. */
  origin: string | null;
  title: string;
  state: ProblemState;
  /** When the state last changed, on the collector's clock. */
  stateChangedAt: number | null;
  findings: number;
  corrections: number;
  players: number;
  firstSeen: number;
  lastSeen: number;
  kinds: FindingKind[];
  builds: string[];
  servers: string[];
  maps: string[];
  trend: Trend;
  /** Its newest finding. */
  example: { id: string; summary: string };
}

export const PROBLEM_ORDERS = ['lastSeen', 'players', 'findings'] as const;

export interface ProblemQuery extends Omit<FindingQuery, 'problem' | 'oldestFirst'> {
  state?: ProblemState;
  /** Largest first; `lastSeen` by default. */
  order?: (typeof PROBLEM_ORDERS)[number];
}

export interface ProblemNews {
  news: 'new' | 'regressed';
  problem: Pick<Problem, 'id' | 'cause' | 'verdict' | 'origin' | 'title'>;
  /** The id of the finding that made it so. */
  finding: string;
}

export function problemTitle(cause: Cause, origin: string | null): string {
  return origin === null ? CAUSE_LABELS[cause] : `${CAUSE_LABELS[cause]}: ${origin}`;
}
