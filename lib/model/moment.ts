import type { Projection } from '../geometry/projection';
import type { GridPoint } from '../geometry/transforms';
import type { TimeRange } from './page';

/** One measure over time: the player's, beside what an honest player's would be. */
export interface EvidenceChart {
  title: string;
  unit: string;
  honestLabel: string;
  /** How to read it. */
  caption: string;
  /** `null` where it is not known, or nothing limits it. */
  points: { t: number; player: number | null; honest: number | null }[];
}

export interface Fix extends GridPoint {
  t: number;
}

/** Where an honest player who stood at `from` could have been by the time of `to`. */
export interface Reach {
  from: Fix;
  /** Where this player was. */
  to: Fix;
  /** A polygon on the grid, which takes no account of walls. */
  outline: GridPoint[];
  /** Whole tiles within the outline that are blocked, or too far round a wall. */
  closedTiles: [col: number, row: number][];
  isExceeded: boolean;
  summary: string;
}

export interface ComparedMeasure {
  title: string;
  unit: string;
  player: number;
  /** In rising order. */
  others: number[];
  summary: string;
}

/** The player against others on the same map. It names none of them. */
export interface Comparison {
  map: string;
  measures: ComparedMeasure[];
}

/** What the recording shows of one finding or report. */
export interface Moment extends TimeRange {
  /** The id of that finding or report. */
  id: string;
  session: string;
  /** The instant that shows it best. */
  t: number;
  /** False once the recording has expired. */
  isRecorded: boolean;
  projection: Projection;
  chart: EvidenceChart | null;
  reach: Reach | null;
  comparison: Comparison | null;
}
