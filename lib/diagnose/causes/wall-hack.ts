/**
 * The player was well inside a blocked tile, or beyond a wall with no time to walk round it.
 *
 * Walls count as they stood at that time, and not just after they were built. A line that only cuts a corner
 * between two samples is no crossing, and neither is a push, a flight or a pull-back.
 */
import { type DisputeJudge, type Judgement, lieWithin, mark, type SessionFile } from '../judge/judgement';
import type { Offence, WallOffence } from '../symptoms';
import { pair } from '../words';
import { sharedFault } from './limit-too-low';
import { notShared } from './ruled-out';

export function wallHack(
  { start, tile, way, map }: Pick<WallOffence, 'start' | 'tile' | 'way' | 'map'>,
  file: SessionFile,
): Judgement {
  const what =
    way === 'inside'
      ? `Walked into the blocked tile ${pair(...tile)}.`
      : `Passed through the blocked tile ${pair(...tile)}, with no time to walk round it.`;
  const crossings = file.windows
    .flatMap(({ summary }) => summary.offences ?? [])
    .filter(({ type }) => type === 'wall').length;
  return {
    cause: 'wall-hack',
    summary: what,
    strength: Math.min(0.95, 0.55 + 0.1 * crossings),
    facts: { col: tile[0], row: tile[1] },
    marks: [mark(start, start, `Wall at ${pair(...tile)}`)],
    ruledOut: [
      {
        cause: 'network-stall',
        reason:
          way === 'inside'
            ? 'Lag delays steps, but does not move them into a wall.'
            : 'No way round is short enough, even with all the time lost to lag.',
      },
      {
        cause: 'effect-in-flight',
        reason: 'The wall was not new, and the player was not being pushed, teleported or carried.',
      },
      notShared('speed-mismatch', 'walked through walls', file),
    ],
    ifShared: [{ traits: ['wall'], revise: (who) => sharedFault(what, who, `walls of ${map}`) }],
  };
}

/** An honest client stops at a wall by itself. It is not refused there again and again, nor about the time of a crossing. */
export const wallBumps: DisputeJudge = (dispute, file) => {
  const { wall, graze, start, map } = dispute;
  const isNearCrossing = (offence: Offence): boolean =>
    offence.type === 'wall' && !offence.mismatch && lieWithin(offence, dispute, file.thresholdsOn(map).episodeGapMs);
  const tile = wall ?? (graze && file.windows.some(({ summary }) => summary.offences?.some(isNearCrossing)) && graze);
  return tile ? wallHack({ start, map, tile, way: 'inside' }, file) : undefined;
};
