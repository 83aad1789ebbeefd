/**
 * Far faster than the others, where no limit says how fast is too fast, or the limit is known to be wrong.
 *
 * A pace is the brisk speed of a whole minute, without jumps and effects, so neither a respawn nor a burst after lag
 * raises it. A mount that the game does not report looks the same, which is why this is a suspicion and no verdict.
 */
import { verdictOfCause } from '../../model/finding';
import { type Episode, lieWithin, mark, type SessionFile, strengthOf } from '../judge/judgement';
import type { Population } from '../judge/population';
import { best, brief, runsOf } from '../numbers';
import { windowOf } from '../windows';
import { amount, speedUnit } from '../words';

export function speedOutliers(file: SessionFile, episodes: readonly Episode[], population: Population): Episode[] {
  const { join } = file;
  if (!join) return [];
  const scale = join.speed || 1;
  const accused = episodes.filter(({ judgement }) => verdictOfCause(judgement.cause) === 'cheat');
  // Under a limit that holds, whoever is faster than the others within it has done nothing wrong.
  const isLimitUseful = join.speed != null && !episodes.some(({ judgement }) => judgement.cause === 'limit-too-low');
  const minutes = (isLimitUseful ? [] : file.ownWindows).flatMap(
    ({ minute, summary: { pace, paced, map = join.map } }) => {
      const others = pace ? population.outrunBy(pace / scale) : undefined;
      if (!pace || !others) return [];
      const { start } = windowOf(minute);
      const [from = 0, to = 60] = paced ?? [];
      const range = { start: start + from * 1000, end: start + to * 1000 };
      return accused.some((episode) => lieWithin(episode, range, 0)) ? [] : { ...range, pace, others, map };
    },
  );
  return runsOf(minutes, (last, next) => next.start - last.end <= file.thresholdsOn(next.map).recurrenceGapMs).map(
    (run) => {
      const { pace, others, start, end } = best(run, (minute) => minute.pace);
      const usual = others.pace * scale;
      const ratio = pace / usual;
      return {
        kind: 'illegal-move',
        key: 'pace',
        start: run[0].start,
        end: run[run.length - 1].end,
        peak: (start + end) / 2,
        place: null,
        map: run[0].map,
        corrections: 0,
        judgement: {
          cause: 'speed-outlier',
          summary: `Moved at ${amount(pace)} ${speedUnit(join)}, ${ratio.toFixed(1)} times the ${amount(usual)} of the median player ${others.label}; ${join.speed == null ? 'the game declares no limit' : 'the declared limit is too low to judge by'}.`,
          strength: Math.min(0.7, strengthOf(ratio - 1, 0.5)),
          facts: { speedTilesPerSecond: pace, usualTilesPerSecond: brief(usual), ratio: brief(ratio) },
          marks: [mark(start, end, 'Fastest minute')],
          missingFields: ['join.speed'],
        },
      };
    },
  );
}
