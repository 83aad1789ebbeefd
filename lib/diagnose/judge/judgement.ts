import type { JoinEvent } from '../../model/events';
import type { Cause, EvidenceMark, FindingKind, RuledOut, Verdict } from '../../model/finding';
import type { TimeRange } from '../../model/page';
import type { Thresholds } from '../config';
import type { Dispute, Located, Offence, ServerWindow, SessionWindow } from '../symptoms';
import type { Trait } from './population';

/** Other sessions of the server that fell silent at the same time. */
export interface CrowdSilence extends TimeRange {
  /** How many did, this one included, out of how many were sending claims. */
  silent: number;
  among: number;
}

/** Everything that stage two knows of one chapter of a session. It never reads events. */
export interface SessionFile {
  session: string;
  join: JoinEvent | null;
  range: TimeRange;
  /** In order of time. */
  ownWindows: SessionWindow[];
  /** Those, and some on each side. */
  windows: SessionWindow[];
  /** Of the minutes round its symptoms. */
  serverWindows: ServerWindow[];
  crowdSilences: CrowdSilence[];
  buildAt(t: number): string | null;
  tickRateAt(t: number): number | undefined;
  thresholdsOn(map: string | null): Thresholds;
}

export interface SharedReading {
  traits: Trait[];
  /** False where this player follows the others' verdict, but does not count towards it. */
  isCounted?: boolean;
  /** `who` is as in "most players …". */
  revise(who: string): Partial<Judgement>;
}

/** What a cause makes of a symptom. */
export interface Judgement {
  cause: Cause;
  /** Where it is not the cause's usual one. */
  verdict?: Verdict;
  summary: string;
  strength: number;
  facts: Record<string, number | string | boolean | undefined>;
  marks: EvidenceMark[];
  peak?: number;
  origin?: string;
  ruledOut?: RuledOut[];
  missingFields?: string[];
  /** It yields to the cause of an episode that it adjoins. */
  isWeak?: boolean;
  /** What it is instead, should most players share one of the traits. */
  ifShared?: SharedReading[];
}

/** One cause's argument. It gives nothing when the evidence is not its own. */
export type DisputeJudge = (dispute: Dispute, file: SessionFile) => Judgement | undefined;
export type OffenceJudge<Type extends Offence['type']> = (
  offence: Extract<Offence, { type: Type }>,
  file: SessionFile,
) => Judgement | undefined;

export interface Episode extends Located {
  kind: FindingKind;
  key?: string;
  corrections: number;
  judgement: Judgement;
}

export function mark(start: number, end: number, label: string): EvidenceMark {
  return { start, end, label };
}

/** Rises from one half at `enough` towards 1. */
export function strengthOf(evidence: number, enough: number): number {
  return Math.round(100 * Math.max(0.3, Math.min(0.99, 1 - enough / (2 * Math.max(evidence, 1e-9))))) / 100;
}

export function lieWithin(one: TimeRange, other: TimeRange, gapMs: number): boolean {
  return one.start - gapMs <= other.end && other.start - gapMs <= one.end;
}
