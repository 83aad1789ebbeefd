/** The timeline loads aligned tiles of bounded size, at a level that suits its zoom, as a map does. */

import { clamp } from '../../geometry/clamp';
import type { TimeRange } from '../../model/page';
import type { RecordingGap } from '../../model/replay';

export const BUCKETS_PER_TILE = 256;
/** At the finest level a bucket is shorter than any frame, so every sample comes as it is. */
const FINEST_TILE_MS = 2048;
const LEVEL_FACTOR = 4;
export const MAX_LEVEL = 11;

/** Times and values by turns. A value of `null` breaks the line. */
export type Points = (number | null)[];

export type Measure =
  | 'errorTiles'
  | 'serverSpeed'
  | 'clientSpeed'
  | 'speedLimit'
  | 'rttMs'
  | 'claimGapMs'
  | 'clockLeadMs'
  | 'frameLead'
  | 'frameTimeMs'
  | 'tickGapMs';

export interface EffectSpan extends TimeRange {
  label: string;
  acknowledgedAt: number | null;
}

/** One of the game's own values, as one side reported it: numbers as a line, anything else as its changes. */
export interface DataSeries {
  name: string;
  side: 'client' | 'server';
  points: Points;
  changes: { t: number; text: string }[];
}

/** Its series reach one point beyond each end, so that a line can be drawn from edge to edge. */
export interface LaneTile extends TimeRange {
  measures: Partial<Record<Measure, Points>>;
  /** Corrections that share a bucket are counted at the time of the first. */
  corrections: { t: number; count: number }[];
  effects: EffectSpan[];
  data: DataSeries[];
  gaps: RecordingGap[];
}

export function tileSpanMs(level: number): number {
  return FINEST_TILE_MS * LEVEL_FACTOR ** level;
}

export function rangeOfTile(level: number, index: number): TimeRange {
  return { start: index * tileSpanMs(level), end: (index + 1) * tileSpanMs(level) };
}

/** The coarsest tiles that show a range in at least one tile's worth of buckets: five at most. */
export function tilesCovering({ start, end }: TimeRange): { level: number; index: number }[] {
  const fitting = Math.floor(Math.log((end - start) / FINEST_TILE_MS) / Math.log(LEVEL_FACTOR));
  const level = clamp(fitting || 0, 0, MAX_LEVEL);
  const first = Math.floor(start / tileSpanMs(level));
  const length = Math.min(LEVEL_FACTOR + 1, Math.floor(end / tileSpanMs(level)) - first + 1);
  return Array.from({ length }, (_, at) => ({ level, index: first + at }));
}
