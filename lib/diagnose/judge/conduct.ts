/** What a session adds to the population, summed up chapter by chapter. */
import type { Episode, SessionFile } from './judgement';
import { type Conduct, leansOf, type Profile, paceLevel, tallyKeys } from './population';
import { cohortsOfFile } from './revise';

export const NO_CONDUCT: Conduct = { met: [], shown: [], counted: [], paces: {} };

function union(one: readonly string[], other: readonly string[]): string[] {
  return [...new Set([...one, ...other])].sort();
}

export function withChapter(before: Conduct, { join, ownWindows }: SessionFile, episodes: readonly Episode[]): Conduct {
  const readings = episodes.flatMap(({ judgement }) => judgement.ifShared ?? []);
  const met = ownWindows.flatMap(({ summary }) => summary.met ?? []);
  const shown = readings.flatMap(({ traits }) => traits);
  const counted = readings.flatMap(({ traits, isCounted }) => (isCounted === false ? [] : traits));
  const strained = ownWindows.flatMap(({ summary }) => summary.strained ?? []);
  const paces = { ...before.paces };
  for (const { summary } of ownWindows) {
    const level = paceLevel((summary.pace ?? 0) / (join?.speed || 1));
    if (Number.isFinite(level)) paces[level] = (paces[level] ?? 0) + 1;
  }
  return {
    met: union(before.met, met),
    shown: union(before.shown, shown),
    counted: union(before.counted, [...counted, ...strained]),
    paces,
  };
}

/** `null` for a session that has no `join` or never moved, and so says nothing of the others. */
export function profileOf(file: SessionFile, { met, shown, counted, paces }: Conduct): Profile | null {
  if (!file.join || met.length + shown.length === 0) return null;
  const levels = Object.keys(paces)
    .map(Number)
    .sort((one, other) => one - other);
  let minutesToMedian = levels.reduce((total, level) => total + paces[level], 0) / 2;
  const medianLevel = levels.find((level) => {
    minutesToMedian -= paces[level];
    return minutesToMedian <= 0;
  });
  return {
    player: file.join.player,
    cohorts: cohortsOfFile(file).map(({ key }) => key),
    keys: tallyKeys(met, counted, medianLevel),
    leans: leansOf(shown, levels.at(-1)),
  };
}
