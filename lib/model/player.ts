import type { Verdict } from './finding';
import type { Session } from './session';

export type VerdictCounts = Partial<Record<Verdict, number>>;

export interface PlayerSession extends Session {
  findings: VerdictCounts;
}

/** A player's history, over all servers and with their units. */
export interface PlayerProfile {
  player: string;
  name: string | null;
  isNpc: boolean;
  /** Newest first. */
  sessions: PlayerSession[];
  findings: VerdictCounts;
  /** There is more than one profile holds, so these are the newest sessions and findings. */
  isPartial: boolean;
}

/** What an erasure deleted. */
export interface Erasure {
  sessions: number;
  marks: number;
  cases: number;
}
