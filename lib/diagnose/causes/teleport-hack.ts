/**
 * One step covered a distance that no walk could, with nothing from the server to grant it.
 *
 * The step is given all the time since the last one, and whatever was held up before. It must not land on the
 * target of an effect or a correction, nor where the server had the player first. Without a declared limit no jump
 * is judged, and when most players make such jumps the game is leaving its teleports unreported.
 */
import { lieWithin, mark, type OffenceJudge, strengthOf } from '../judge/judgement';
import type { Dispute } from '../symptoms';
import { duration, tiles } from '../words';
import { limitTooLow } from './limit-too-low';
import { notServerStall, notShared } from './ruled-out';
import { timeLostBefore } from './server-stall';

const REPEATED_MS = 60_000;

export const teleportHack: OffenceJudge<'jump'> = (offence, file) => {
  const { start, tiles: length, reachTiles, restMs, limit, rttMs } = offence;
  const walkTilesPerSecond = file.join?.speedMetric === 'world' ? 0 : limit;
  const isStride = ({ run, shape }: Dispute): boolean =>
    lieWithin(run, offence, 0) && length < 2 * reachTiles * (shape?.strideRatio ?? 0);
  // Between sparse claims, one step of a fast walk is as long as a jump.
  if (file.windows.some(({ summary }) => summary.disputes?.some(isStride))) return undefined;
  // A client that follows the server's frames makes up those that a slow server lost in the same rush.
  if (length <= reachTiles + (walkTilesPerSecond * timeLostBefore(file, start)) / 1000) return undefined;
  const what = `Jumped ${tiles(length)} in one step, where the limit allows ${tiles(reachTiles)}, with no effect to grant it.`;
  const jumps = file.windows.flatMap(({ summary }) => summary.offences ?? []).filter(({ type }) => type === 'jump');
  if (restMs && !jumps.some((other) => other !== offence && lieWithin(other, offence, REPEATED_MS))) {
    return {
      cause: 'unknown',
      origin: 'jumps after a rest',
      summary: `Moved ${tiles(length)} at once after standing for ${duration(restMs)}, which a walk behind a stalled link does too. It would help if the game reported claim.`,
      strength: 0.2,
      facts: { jumpTiles: length, restMs, limitTilesPerSecond: limit },
      marks: [mark(start, start, `Jump of ${tiles(length)}`)],
      missingFields: ['claim'],
    };
  }
  return {
    cause: 'teleport-hack',
    summary: what,
    strength: Math.min(0.95, strengthOf(length - reachTiles, file.thresholdsOn(offence.map).jumpTiles)),
    facts: { jumpTiles: length, reachTiles, limitTilesPerSecond: limit, rttMs },
    marks: [mark(start, start, `Jump of ${tiles(length)}`)],
    ruledOut: [
      {
        cause: 'network-stall',
        reason: `Even with all the time lost to lag, a walk covers only ${tiles(reachTiles)}.`,
      },
      notServerStall(file, offence),
      {
        cause: 'effect-in-flight',
        reason: 'No recent teleport, push, skill or pull-back leads to that spot.',
      },
      notShared('limit-too-low', 'made such jumps', file),
    ],
    ifShared: [{ traits: ['jump'], revise: (who) => ({ ...limitTooLow(what, who), origin: 'unreported jumps' }) }],
  };
};
