import type { Cause, Verdict } from './finding';
import type { TimeRange } from './page';

/** What figures can be filtered and broken down by. */
export const DIMENSIONS = ['server', 'build', 'map', 'clientBuild', 'network'] as const;
export type Dimension = (typeof DIMENSIONS)[number];

/** The players who share every dimension. Each is `null` where the game did not say. */
export type Cohort = Record<Dimension, string | null>;
export type CohortFilter = Partial<Record<Dimension, string>>;

/** The last `spanMs`, or else from `start` to `end`, both included. */
export interface PeriodQuery extends CohortFilter, Partial<TimeRange> {
  spanMs?: number;
}

export type Percentiles = [p50: number, p95: number, p99: number];

export interface Counts {
  corrections: number;
  byVerdict: Record<Verdict, number>;
  /** How many of the `unknown` ones are only waiting for diagnosis. */
  pending: number;
  playerMinutes: number;
  /** Corrections for each player-minute; `null` where nobody played. */
  rate: number | null;
}

/** A value that nothing measured is `null`, never 0. */
export interface Figures extends Counts {
  /** How many were online, on average. */
  players: number | null;
  /** The share of the players who were pulled back at least once, in an average minute. */
  pulledShare: number | null;
  distanceTiles: Percentiles | null;
  rttMs: Percentiles | null;
  frameMs: Percentiles | null;
}

export interface CauseCount {
  cause: Cause;
  verdict: Verdict;
  corrections: number;
}

/** Its range is the one asked for, widened to whole steps. */
export interface Summary extends TimeRange {
  total: Figures;
  /** The most frequent first. */
  causes: CauseCount[];
}

export interface Annotation {
  t: number;
  kind: 'deploy' | 'restart' | 'stop' | 'gap' | 'note' | 'bug' | 'report';
  text: string;
  server: string | null;
}

export interface BreakdownRow extends Counts, Pick<Figures, 'pulledShare'> {
  value: string;
}

export interface Series extends Summary {
  stepMs: number;
  /** `null` for a step in which nothing was recorded. */
  points: (Figures | null)[];
  /** For each dimension, the values with the highest rates. */
  breakdown: Record<Dimension, BreakdownRow[]>;
  annotations: Annotation[];
}

/** The last minute. `players` is those online now, and `null` while nothing reports. */
export interface Pulse extends Summary {
  silentServers: string[];
  /** Those whose events are so far from the collector's clock that the last minute shows little of them. */
  skewedServers: string[];
  /** The server with the highest rate, where there are corrections. */
  worst: (Counts & { server: string }) | null;
}

/** `unheard` is a server known only from imports, or from long ago. */
export type ServerState = 'reporting' | 'silent' | 'stopped' | 'unheard';

export interface ServerHealth {
  server: string;
  state: ServerState;
  build: string | null;
  heardAt: number | null;
  /** Its last event's time less the time of receipt: a skewed clock, or when negative also a backlog. */
  skewMs: number | null;
  /** Within the last hour. */
  gaps: number;
  droppedEvents: number;
  /** These two are `null` unless it is reporting. */
  players: number | null;
  recent: Summary | null;
  /** The rate in each of the last 30 minutes. */
  trend: (number | null)[];
}

export interface Dimensions {
  /** The newest first. */
  values: Record<Dimension, string[]>;
  /** The time that the rollups cover. */
  extent: TimeRange | null;
}

export interface LiveMapQuery {
  map: string;
  server?: string;
  minCol?: number;
  minRow?: number;
  maxCol?: number;
  maxRow?: number;
}

export interface LiveScene {
  /** Everyone on the map, in view or not. */
  online: number;
  /** Those in view, of whom `movers` is a steady sample when they are too many. */
  inView: number;
  movers: [session: string, col: number, row: number, isPlayer: boolean, name?: string][];
  /** The latest in view, newest first. */
  corrections: {
    id: number;
    session: string;
    name: string;
    t: number;
    col: number;
    row: number;
    cause: Cause;
    verdict: Verdict;
    /** Diagnosis has not reached it. */
    isPending?: boolean;
  }[];
}

export interface HeatTile {
  col: number;
  row: number;
  corrections: number;
  playerMinutes: number;
  /** Corrections for each player-minute there, damped where the traffic is too thin to tell. */
  score: number;
}

export interface HeatMap extends TimeRange {
  corrections: number;
  /** The highest score first. */
  tiles: HeatTile[];
}
