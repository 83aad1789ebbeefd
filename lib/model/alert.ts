import type { Verdict } from './finding';
import type { CohortFilter } from './operations';

export const ALERT_METRICS = ['rate', 'pulledPercent', 'distanceP95', 'rttP95', 'frameP95'] as const;
export type AlertMetric = (typeof ALERT_METRICS)[number];

export const METRIC_WORDS: Record<AlertMetric, { label: string; unit: string }> = {
  rate: { label: 'Correction rate', unit: 'per player-minute' },
  pulledPercent: { label: 'Players pulled back', unit: '%' },
  distanceP95: { label: 'Correction distance at p95', unit: 'tiles' },
  rttP95: { label: 'RTT at p95', unit: 'ms' },
  frameP95: { label: 'Frame time at p95', unit: 'ms' },
};

interface Measured {
  metric: AlertMetric;
  /** The metric must be above this, in its own unit. */
  threshold: number;
  windowMs: number;
  /** How long the condition must hold before it fires, and be over before it resolves. */
  forMs: number;
  minPlayers: number;
  /** Each server is judged alone, and has its own alert. */
  perServer: boolean;
  filter: CohortFilter;
  /** For `rate`: counts only corrections of this verdict. */
  verdict?: Verdict;
}

export interface ThresholdCondition extends Measured {
  kind: 'threshold';
}

/** Above the threshold, and also `factor` times what it was in the `baselineMs` before the window. */
export interface RiseCondition extends Measured {
  kind: 'rise';
  factor: number;
  baselineMs: number;
}

export interface SilenceCondition {
  kind: 'silent-server';
  forMs: number;
  server?: string;
}

export interface ProblemCondition {
  kind: 'problem';
  minPlayers: number;
  verdict?: Verdict;
}

export type AlertCondition = ThresholdCondition | RiseCondition | SilenceCondition | ProblemCondition;
export type AlertRuleInput = AlertCondition & { name: string; enabled: boolean };

export type AlertRule = AlertRuleInput & {
  id: number;
  createdAt: number;
  /** Until then its alerts are recorded, but no webhook is told that they fired. */
  silencedUntil: number | null;
};

export interface Alert {
  id: number;
  rule: number;
  ruleName: string;
  /** The server or problem that it is about; empty for the whole game. */
  subject: string;
  firedAt: number;
  resolvedAt: number | null;
  summary: string;
  /** Why it resolved. */
  resolution: string | null;
  /** The dashboard's page about it. */
  path: string;
  /** What a rise was measured against. It stands while the alert fires, or the rise would become the baseline. */
  baseline: number | null;
  /** The last change that webhooks were told of. */
  announced: 'nothing' | 'fired' | 'resolved';
}
