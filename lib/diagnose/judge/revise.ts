/** Stage two with the population in view. */
import { verdictOfCause } from '../../model/finding';
import { speedOutliers } from '../causes/speed-outlier';
import type { Episode, Judgement, SessionFile } from './judgement';
import { type Cohort, cohortsOf, type Population } from './population';

export function cohortsOfFile({ join, buildAt }: SessionFile): Cohort[] {
  return join ? cohortsOf(join, buildAt(join.t)) : [];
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
