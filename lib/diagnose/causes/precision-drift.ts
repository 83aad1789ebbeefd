/**
 * The protocol carries fewer digits than the logic, and the error adds up.
 *
 * The error is a few hundredths at most of the distance walked while it grew, which is below what any speed check
 * allows, and it came by degrees or is a mere fraction of one frame's step.
 */
import { type DisputeJudge, mark } from '../judge/judgement';
import { median } from '../numbers';
import { percent, tiles } from '../words';
import { beginsAfterPause } from './client-stall';

export const MAX_DRIFT_GROWTH = 0.035;
const TINY_TILES = 0.06;

export const precisionDrift: DisputeJudge = (dispute) => {
  const { shape, frameMs, start, end, run, corrections, underEffect } = dispute;
  if (!shape?.typicalTiles || shape.isStuck || (underEffect && shape.aheadShare + shape.behindShare > 0.9))
    return undefined;
  if (beginsAfterPause(dispute) && run.count < 3 && !shape.isGradual) return undefined;
  const { typicalTiles, growth = Infinity, isGradual, quantumTiles, aheadShare, behindShare } = shape;
  const isTiny = typicalTiles < TINY_TILES || median(shape.errorsMs) < 0.5 * (frameMs ?? 0);
  const isAimless = Math.max(aheadShare, behindShare) < 0.7;
  const isSlow = growth < MAX_DRIFT_GROWTH && (isTiny || isGradual === true) && (corrections > 0 || shape.hasGrown);
  if (!isSlow && !quantumTiles && !(isTiny && isAimless && run.count >= 3)) return undefined;
  const why = quantumTiles
    ? `one side's positions are the other's, rounded to ${tiles(quantumTiles)}`
    : isSlow
      ? `the gap grew by ${percent(growth)} of the distance walked`
      : 'the gap is a fraction of one step, in no steady direction';
  return {
    cause: 'precision-drift',
    summary: `The two sides crept ${tiles(typicalTiles)} apart: ${why}.`,
    strength: Math.min(0.9, 0.5 + 0.05 * run.count + (isGradual || quantumTiles ? 0.2 : 0)),
    facts: { errorTiles: typicalTiles, growthShare: shape.growth, quantumTiles },
    marks: [mark(start, end, 'Error built up')],
    isWeak: run.count === 1 && !isGradual,
  };
};
