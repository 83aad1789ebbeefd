import { z } from 'zod';

const milliseconds = (max: number): z.ZodNumber => z.number().min(0).max(max);
const tiles = z.number().positive();
const share = z.number().min(0).max(1);
const players = z.int().min(2);

/** `docs/causes.md` explains each. Waits are bounded by how much context a window is read with. */
const thresholdsSchema = z.strictObject({
  speedToleranceShare: share,
  speedGainMs: milliseconds(60_000),
  clockToleranceShare: share,
  clockGainMs: milliseconds(60_000),
  jumpTiles: tiles,
  blinkTiles: tiles,
  rootTiles: tiles,
  effectGraceMs: milliseconds(20_000),
  rootGraceMs: milliseconds(20_000),
  stallMs: milliseconds(10_000),
  longestStallMs: milliseconds(30_000),
  slowServerShare: share,
  ordinaryRttMs: milliseconds(10_000),
  divergenceTiles: tiles,
  divergenceMs: milliseconds(10_000),
  seenTiles: tiles,
  episodeGapMs: milliseconds(600_000),
  recurrenceGapMs: milliseconds(3_600_000),
  sharedPlayers: players,
  sharedShare: share,
  outlierPlayers: players,
  outlierRatio: z.number().gt(1),
});

export type Thresholds = z.output<typeof thresholdsSchema>;

export const DEFAULT_THRESHOLDS: Thresholds = {
  speedToleranceShare: 0.05,
  speedGainMs: 700,
  clockToleranceShare: 0.02,
  clockGainMs: 1200,
  jumpTiles: 3,
  blinkTiles: 25,
  rootTiles: 1,
  effectGraceMs: 10_000,
  rootGraceMs: 4500,
  stallMs: 150,
  longestStallMs: 15_000,
  slowServerShare: 0.92,
  ordinaryRttMs: 250,
  divergenceTiles: 0.4,
  divergenceMs: 2000,
  seenTiles: 1.5,
  episodeGapMs: 10_000,
  recurrenceGapMs: 60_000,
  sharedPlayers: 5,
  sharedShare: 0.5,
  outlierPlayers: 4,
  outlierRatio: 1.5,
};

const changesSchema = thresholdsSchema.partial();

/** The `diagnosis` section of the config file: thresholds, and under `maps` those of single maps. */
export const diagnosisConfigSchema = changesSchema.extend({ maps: z.record(z.string(), changesSchema).optional() });

export type DiagnosisConfig = z.output<typeof diagnosisConfigSchema>;

export function thresholdsFor({ maps = {}, ...general }: DiagnosisConfig, map: string | null | undefined): Thresholds {
  return { ...DEFAULT_THRESHOLDS, ...general, ...(map && Object.hasOwn(maps, map) ? maps[map] : undefined) };
}
