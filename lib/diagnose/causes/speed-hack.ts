/**
 * The client moved further than the time allows, steadily, in steps that are too long.
 *
 * Lag changes when claims arrive, never how long their steps are, and gives back only time that it first took. A
 * server that corrects every claim keeps the gain from adding up; there the sign is a client that is ahead again
 * after each correction, for seconds, while the server moves it at the full limit.
 */
import type { RuledOut } from '../../model/finding';
import type { TimeRange } from '../../model/page';
import {
  type DisputeJudge,
  type Judgement,
  lieWithin,
  mark,
  type OffenceJudge,
  type SessionFile,
  strengthOf,
} from '../judge/judgement';
import { brief } from '../numbers';
import type { SpeedOffence } from '../symptoms';
import { amount, counted, duration, effectName, speedUnit, tiles } from '../words';
import { limitTooLow, sharedFault } from './limit-too-low';
import { MAX_DRIFT_GROWTH } from './precision-drift';
import { notServerStall, notShared } from './ruled-out';
import { FULL_SPEED_SHARE, originOfEffect } from './speed-mismatch';

/** Whatever is taken back was ahead, so there it must be most claims. */
const MIN_TAKEN_BACK_SHARE = 0.7;
const MIN_LEAD_MS = 3000;
const UNREPORTED_RTT_MS = 1500;
const MIN_LEAD_CORRECTIONS = 4;
/** A client that gets an effect somewhat wrong is a likelier story than a cheat that acts only under it. */
const MAX_EFFECT_ERROR = 1.6;

function ruledOut(file: SessionFile, range: TimeRange, lag: string): RuledOut[] {
  return [
    { cause: 'network-stall', reason: lag },
    notServerStall(file, range),
    {
      cause: 'effect-in-flight',
      reason:
        'Boosts, slows and pushes were allowed for. After each change, the higher speed counted until the player must have had the news.',
    },
    notShared('limit-too-low', 'went over the limit', file),
  ];
}

function isAsFastWithoutEffect(offence: SpeedOffence, file: SessionFile): boolean {
  const isNear = (range: TimeRange): boolean => lieWithin(range, offence, file.thresholdsOn(offence.map).episodeGapMs);
  const isAlike = (ratio = 0): boolean => Math.abs((ratio * offence.limit) / offence.speed - 1) < 0.05;
  return file.windows.some(
    ({ summary: { offences = [], disputes = [] } }) =>
      offences.some(
        (other) => other.type === 'speed' && !other.effect && isNear(other) && isAlike(other.speed / other.limit),
      ) ||
      disputes.some(
        ({ run, shape, underEffect }) =>
          !underEffect && run.end > offence.end + MIN_LEAD_MS && isNear(run) && isAlike(shape?.strideRatio),
      ),
  );
}

export const speedHack: OffenceJudge<'speed'> = (offence, file) => {
  const { start, end, speed, limit, gainMs, effect, formerLimit = limit, isByCadence, rttMs } = offence;
  const granted = effect
    ? `the ${amount(limit)} of the ${effectName({ ...effect, speed: undefined })}`
    : `a limit of ${amount(limit)}`;
  const what = `Moved at ${amount(speed)} ${speedUnit(file.join)} against ${granted} for ${duration(end - start)}.`;
  const summary = `${what} That gained ${duration(gainMs)} of walking, which lag does not explain.`;
  const common = {
    strength: strengthOf(gainMs, file.thresholdsOn(offence.map).speedGainMs),
    facts: { speedTilesPerSecond: speed, limitTilesPerSecond: limit, ratio: brief(speed / limit), gainMs, rttMs },
    marks: [mark(start, end, 'Over the limit')],
  };
  const origin = effect && originOfEffect(effect, file);
  const isIgnoringSlow = formerLimit > limit && speed >= 0.93 * formerLimit;
  if (
    effect &&
    !isIgnoringSlow &&
    !isAsFastWithoutEffect(offence, file) &&
    speed <= Math.max(MAX_EFFECT_ERROR * limit, formerLimit)
  ) {
    return {
      ...common,
      cause: 'speed-mismatch',
      origin,
      summary: `${what} The excess began and ended with the effect, so the client applies it differently.`,
    };
  }
  const lag = isByCadence
    ? `Steps came too often for ${duration(end - start)}, far more of them than lag could have saved up.`
    : 'The steps themselves were too long, even allowing for all the time lost to lag.';
  return {
    ...common,
    cause: isByCadence && offence.hasClaims && !offence.isClockTrue ? 'clock-hack' : 'speed-hack',
    summary,
    ruledOut: ruledOut(file, offence, lag),
    ifShared: [
      ...(origin
        ? [
            {
              traits: [
                `over:speed ${limit}` as const,
                origin === 'slows' ? ('over:slow' as const) : ('over:haste' as const),
              ],
              revise: (who: string) => sharedFault(what, who, origin),
            },
          ]
        : []),
      { traits: ['limit'], isCounted: !origin, revise: (who) => limitTooLow(what, who) },
    ],
  };
};

/** The server's corrections kept the gain small, but the steps between them were all too long. */
export const longStrides: DisputeJudge = (
  { shape, run, limit, rttMs, underEffect, start, end, isAmidStalls },
  file,
) => {
  if (isAmidStalls || !shape?.strideRatio || limit === undefined || underEffect?.kind === 'speed') return undefined;
  const speed = brief(limit * shape.strideRatio);
  const what = `Moved at ${amount(speed)} ${speedUnit(file.join)} against a limit of ${amount(limit)}, step after step for seconds, until the server pulled the player back.`;
  return {
    cause: 'speed-hack',
    summary: what,
    strength: Math.min(0.9, 0.5 + 0.04 * run.count),
    facts: { speedTilesPerSecond: speed, limitTilesPerSecond: limit, ratio: shape.strideRatio, rttMs },
    marks: [mark(start, end, 'Steps over the limit')],
    ruledOut: ruledOut(file, run, 'Lag changes when steps arrive, not how long they are.'),
    ifShared: [{ traits: ['limit'], revise: (who) => limitTooLow(what, who) }],
  };
};

export const persistentLead: DisputeJudge = (
  { shape, run, limit, rttMs, absent, start, end, isAmidStalls },
  file,
): Judgement | undefined => {
  if (isAmidStalls || !shape || limit === undefined || shape.isStuck || !shape.hasLongStep) return undefined;
  if (shape.isTakenBack && shape.correctedShare < MIN_TAKEN_BACK_SHARE) return undefined;
  const spanMs = run.end - run.start;
  const isBlind = absent.includes('claim') && absent.includes('correction.from');
  const isAhead = isBlind || (shape.aheadShare >= 0.7 && (shape.growth ?? 0) >= MAX_DRIFT_GROWTH);
  // Sparse positions cut the corners of the server's path, which matters little where the lead is large.
  const isFarAhead = shape.aheadShare >= 0.9 && (shape.growth ?? 0) >= 0.15;
  const isAtFullSpeed = (shape.serverSpeed ?? 0) >= (isFarAhead ? 0.65 : isBlind ? 0.85 : FULL_SPEED_SHARE) * limit;
  if (
    !isAhead ||
    !isAtFullSpeed ||
    run.count < MIN_LEAD_CORRECTIONS ||
    spanMs < MIN_LEAD_MS + (rttMs ?? UNREPORTED_RTT_MS)
  )
    return undefined;
  const by = shape.typicalTiles ? `, by about ${tiles(shape.typicalTiles)} each time` : '';
  const what = `Ran ahead of the limit of ${amount(limit)} ${speedUnit(file.join)} again after each of ${counted(run.count, 'pull-back')} in ${duration(spanMs)}${by}.`;
  return {
    cause: 'speed-hack',
    summary: `${what} The server kept moving the player, and there was no stall.`,
    strength: Math.min(0.85, strengthOf(spanMs, MIN_LEAD_MS)),
    facts: {
      speedTilesPerSecond: shape.growth && brief(limit * (1 + shape.growth)),
      limitTilesPerSecond: limit,
      errorTiles: shape.typicalTiles,
      rttMs,
    },
    marks: [mark(start, end, 'Ahead after every pull-back')],
    ruledOut: ruledOut(
      file,
      run,
      'Pull-backs that followed lag were left out, and lag puts a player behind, not ahead.',
    ),
    ifShared: [{ traits: ['limit'], revise: (who) => limitTooLow(what, who) }],
  };
};
