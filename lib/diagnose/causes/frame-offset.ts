/**
 * One side moved one frame more than the other.
 *
 * The error is the length of a whole frame's movement, and does not grow with time or distance as a difference in
 * speed would. Two or three frames count only when they appear at once, as after a skill.
 */
import { type DisputeJudge, mark, type SessionFile } from '../judge/judgement';
import { shareOf } from '../numbers';
import type { Dispute } from '../symptoms';
import { minuteOf } from '../windows';
import { counted, effectName, tiles } from '../words';
import { beginsAfterPause } from './client-stall';

const TOLERANCE_FRAMES = 0.1;
const MIN_SLIP_FRAMES = 0.7;
const MAX_FRAMES = 3;
const AT_SKILL_MS = 300;
const MIN_SHARE = 0.6;

function frameMsOf({ frameMs, start, positionGapMs }: Dispute, { serverWindows }: SessionFile): number | undefined {
  return frameMs ?? serverWindows.find(({ minute }) => minute === minuteOf(start))?.summary.frameMs ?? positionGapMs;
}

export const frameOffset: DisputeJudge = (dispute, file) => {
  const { shape, skill, start, end, run } = dispute;
  const frameMs = frameMsOf(dispute, file);
  if (!shape || !frameMs || shape.strideRatio) return undefined;
  // A turn within the step shortens it.
  const isBySlip =
    shareOf(shape.slipsMs ?? [], (ms) => ms > MIN_SLIP_FRAMES * frameMs && ms < (1 + TOLERANCE_FRAMES) * frameMs) >=
    MIN_SHARE;
  // A dash that ends elsewhere does so by the same distance each time, which may be a frame's.
  if (!isBySlip && (shape.isStuck || dispute.underEffect?.kind === 'dash')) return undefined;
  // A difference in speed gives an error at nearly every claim, which may be near a frame's length by chance.
  const isEveryClaim = shape.correctedShare > 0.4 && run.count > 2;
  const isAtOnce = skill !== undefined || (shape.isGradual === false && !shape.isTakenBack && run.count < 4);
  if (dispute.underEffect?.kind === 'speed' && !(isBySlip && skill) && (isEveryClaim || !isAtOnce)) return undefined;
  const isFrames = (ms: number, most: number): boolean => {
    const frames = Math.round(Math.abs(ms) / frameMs);
    return (
      frames >= 1 &&
      frames <= most &&
      Math.abs(Math.abs(ms) / frameMs - frames) <= TOLERANCE_FRAMES / (isEveryClaim ? 2.5 : 1)
    );
  };
  const isLone = shape.isGradual === false && shape.correctedShare < 0.3 && run.count < 4;
  const isSudden = skill !== undefined || (isLone && !beginsAfterPause(dispute));
  const isByError = shareOf(shape.errorsMs, (ms) => isFrames(ms, isSudden ? MAX_FRAMES : 1)) >= MIN_SHARE;
  // A server that only validates takes back the whole step, of which the frame is the excess.
  const isByStep =
    shareOf(shape.extrasMs, (ms) => ms > 0 && isFrames(ms, 1)) >= MIN_SHARE && shape.correctedShare < 0.4;
  const isLegalStep =
    shape.extrasMs.length > 0 && shape.extrasMs.every((ms) => Math.abs(ms) < frameMs / 4) && !shape.isGradual;
  const isByChance = isLegalStep && shape.aheadShare > 0.5 && dispute.absent.includes('claim.expected');
  if (!isBySlip && ((!isByError && !isByStep) || isByChance)) return undefined;

  const frames =
    isByError && !isBySlip
      ? Math.min(...shape.errorsMs.filter((ms) => isFrames(ms, MAX_FRAMES)).map((ms) => Math.round(ms / frameMs)))
      : 1;
  const side = shape.behindShare > 0.5 ? 'server' : 'client';
  const size = isByError && !isBySlip && shape.typicalTiles ? ` (${tiles(shape.typicalTiles)})` : '';
  return {
    cause: 'frame-offset',
    summary: `The ${side} moved ${counted(frames, 'frame')} more than the ${side === 'client' ? 'server' : 'client'}${size}${skill ? `, at the ${effectName(skill)}` : ''}.`,
    strength: Math.min(0.95, 0.55 + 0.05 * run.count + (skill ? 0.15 : 0)),
    facts: { frames, frameMs, errorTiles: shape.typicalTiles, skill: skill?.name },
    marks: [
      ...(skill ? [mark(skill.t, skill.t, effectName(skill))] : []),
      mark(start, end, `${counted(frames, 'frame')} out`),
    ],
    // One claim refused by a server whose budget is still empty has the same size.
    isWeak:
      run.count === 1 &&
      !skill &&
      !isBySlip &&
      !shape.extrasMs.some((ms) => isFrames(ms, MAX_FRAMES)) &&
      dispute.absent.includes('claim.expected'),
  };
};

/** Exactly one frame, at the very claim that cast a skill, outweighs a speed change that happens to be under way. */
export const frameOffsetAtSkill: DisputeJudge = (dispute, file) => {
  const { inFlight, skill, start } = dispute;
  const judgement =
    inFlight?.kind === 'speed' && skill && Math.abs(start - skill.t) < AT_SKILL_MS
      ? frameOffset(dispute, file)
      : undefined;
  return judgement?.facts.frames === 1 ? judgement : undefined;
};
