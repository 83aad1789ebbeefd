/**
 * The two sides move the player by different speeds, or to different end points.
 *
 * The client keeps to what the game granted, or is the slower of the two, and is corrected all the same. Neither
 * gains a cheat anything. Under an effect, it holds only once the client has that effect.
 */
import { type DisputeJudge, type Judgement, mark, type OffenceJudge, type SessionFile } from '../judge/judgement';
import type { Dispute, EffectClue, Offence } from '../symptoms';
import { amount, capitalised, effectName, effectNoun, speedUnit, tiles } from '../words';

/** A server that moves the player at less than this share of the limit is applying another one. */
export const FULL_SPEED_SHARE = 0.93;

const BARE_JUMP_MS = 60_000;

export function originOfEffect(effect: EffectClue, { join }: SessionFile): string {
  if (effect.kind !== 'speed') return effect.name ? effectName(effect) : effectNoun(effect);
  return (effect.speed ?? Infinity) < (join?.speed ?? Infinity) ? 'slows' : 'speed boosts';
}

function judgement(
  { shape, limit, start, end, run, largestTiles }: Dispute,
  summary: string,
  effect?: EffectClue,
  origin?: string,
): Judgement {
  return {
    cause: 'speed-mismatch',
    origin,
    summary,
    strength: Math.min(0.9, 0.55 + 0.04 * run.count),
    facts: {
      effect: effect?.kind,
      skill: effect?.name,
      clientTilesPerSecond: shape?.clientSpeed,
      serverTilesPerSecond: shape?.serverSpeed,
      limitTilesPerSecond: limit,
      largestCorrectionTiles: largestTiles,
    },
    marks: [
      ...(effect ? [mark(effect.t, effect.t, capitalised(effectName(effect)))] : []),
      mark(start, end, 'The sides disagree'),
    ],
  };
}

export const mismatchUnderEffect: DisputeJudge = (dispute, file) => {
  const { underEffect: effect, shape, limit, largestTiles } = dispute;
  if (!effect || (shape?.isStuck && effect.kind === 'teleport')) return undefined;
  const apart = largestTiles ? `up to ${tiles(largestTiles)} apart` : 'apart';
  const isWithin =
    limit !== undefined &&
    shape?.clientSpeed !== undefined &&
    shape.clientSpeed <= 1.05 * limit &&
    shape.aheadShare > 0.5;
  const summary =
    effect.kind === 'speed' && isWithin
      ? `The game granted ${amount(limit)} ${speedUnit(file.join)} and the client kept to it, but the server held it back, ${apart}.`
      : `The client had the ${effectName(effect)}, yet the two sides carried it out differently, ending ${apart}.`;
  return judgement(dispute, summary, effect, originOfEffect(effect, file));
};

export const mismatchOfSpeeds: DisputeJudge = (dispute, file) => {
  const { shape, limit, run, skill, largestTiles = 0 } = dispute;
  if (!shape || shape.isStuck) return undefined;
  const { aheadShare, behindShare, serverSpeed, clientSpeed } = shape;
  if (skill && run.end - run.start < 2000 && largestTiles > 0) {
    const summary = `The two sides ended ${tiles(largestTiles)} apart at the ${effectName(skill)}, whose movement the game does not report.`;
    return judgement(dispute, summary, skill, originOfEffect(skill, file));
  }
  if (run.count < 3 || run.end - run.start < 500) return undefined;
  if (behindShare >= 0.7)
    return judgement(dispute, `The client kept falling behind the server, by up to ${tiles(largestTiles)}.`);
  const isHeldBack =
    limit !== undefined && serverSpeed !== undefined && serverSpeed > 0 && serverSpeed < FULL_SPEED_SHARE * limit;
  if (aheadShare < 0.7 || !isHeldBack || shape.hasLongStep || (clientSpeed ?? 0) > 1.05 * limit) return undefined;
  return judgement(
    dispute,
    `The client kept within the limit of ${amount(limit)} ${speedUnit(file.join)}, but the server moved it at only ${amount(serverSpeed)}.`,
  );
};

/** Whoever also jumps without a skill has only happened to cast one. */
export const blink: OffenceJudge<'jump'> = ({ skill, tiles: length, start }, file) => {
  const isBare = (other: Offence): boolean =>
    other.type === 'jump' && !other.skill && Math.abs(other.start - start) < BARE_JUMP_MS;
  if (!skill || file.windows.some(({ summary }) => summary.offences?.some(isBare))) return undefined;
  return {
    cause: 'speed-mismatch',
    origin: originOfEffect(skill, file),
    summary: `A move of ${tiles(length)} came with the ${effectName(skill)}, and was counted as running because the game reports no movement for it.`,
    strength: 0.7,
    facts: { effect: 'skill', skill: skill.name, jumpTiles: length },
    marks: [mark(skill.t, skill.t, capitalised(effectName(skill))), mark(start, start, 'Blink')],
  };
};
