/** Evidence of walking while rooted. A server that pulls each step back leaves a player almost where they were. */
import type { TimeRange } from '../model/page';
import type { Pace, Stride } from './pace';

export function stridesWithin({ strides }: Pace, { start, end }: TimeRange): Stride[] {
  return strides.filter(({ t }) => t >= start && t <= end);
}

/** For each position sent while rooted, how far the player had tried to go so far. No step counts for more than a walk. */
export function triedWhileRooted(pace: Pace, range: TimeRange): { t: number; tried: number }[] {
  const { track, rules, holds } = pace;
  let tried = 0;
  return holds
    .filter(({ start, end }) => start <= range.end && end >= range.start)
    .flatMap((hold) =>
      stridesWithin(pace, hold).map((stride, at, strides) => {
        const last = strides[at - 1] ?? stride;
        const refusal = track.corrections.between(last.t, stride.t).findLast(({ t }) => t > last.t);
        const refused = refusal ? pace.distance({ col: Number(refusal.to[0]), row: Number(refusal.to[1]) }, stride) : 0;
        const longestStep = stride.t > last.t ? (rules.walkingLimitAt(stride.t) * (stride.t - last.t)) / 1000 : 0;
        tried += Math.max(stride.travelled - last.travelled, Math.min(refused || 0, longestStep));
        return { t: stride.t, tried };
      }),
    );
}
