/** Stage two with the population in view. */
import { verdictOfCause } from '../../model/finding';
import { speedOutliers } from '../causes/speed-outlier';
import { median } from '../numbers';
import type { Episode, Judgement, SessionFile } from './judgement';
import { type Cohort, cohortsOf, leansOf, type Population, type Profile, tallyKeys } from './population';

export function cohortsOfFile({ join, buildAt }: SessionFile): Cohort[] {
  return join ? cohortsOf(join, buildAt(join.t)) : [];
}

/** `null` for a session that has no `join` or never moved, and so says nothing of the others. */
export function profileOf(file: SessionFile, episodes: readonly Episode[]): Profile | null {
  const { join, windows } = file;
  const met = windows.flatMap(({ summary }) => summary.met ?? []);
  const readings = episodes.flatMap(({ judgement }) => judgement.ifShared ?? []);
  const traits = readings.flatMap((reading) => reading.traits);
  const counted = readings.flatMap((reading) => (reading.isCounted === false ? [] : reading.traits));
  if (!join || met.length + traits.length === 0) return null;
  const strained = windows.flatMap(({ summary }) => summary.strained ?? []);
  const paces = windows.flatMap(({ summary }) => (summary.pace ? summary.pace / (join.speed || 1) : []));
  const fastestPace = paces.reduce((fastest, pace) => Math.max(fastest, pace), 0);
  return {
    player: join.player,
    cohorts: cohortsOfFile(file).map(({ key }) => key),
    keys: tallyKeys(met, [...counted, ...strained], median(paces)),
    leans: leansOf(traits, fastestPace),
  };
}

function revised(judgement: Judgement, { join }: SessionFile, population: Population): Judgement {
  for (const { traits, revise } of judgement.ifShared ?? []) {
    const who = population.sharing(traits);
    if (who !== undefined) return { ...judgement, ruledOut: undefined, missingFields: undefined, ...revise(who) };
  }
  if (join?.role !== 'npc' || verdictOfCause(judgement.cause) !== 'cheat') return judgement;
  const summary = `${judgement.summary} The game moves its NPCs itself, so it broke its own rule.`;
  return { ...judgement, cause: 'speed-mismatch', origin: 'NPCs', summary, ruledOut: undefined };
}

export function withPopulation(episodes: readonly Episode[], file: SessionFile, population: Population): Episode[] {
  const judged = episodes.map((episode) => ({ ...episode, judgement: revised(episode.judgement, file, population) }));
  return [...judged, ...speedOutliers(file, judged, population)];
}
