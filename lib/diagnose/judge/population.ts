/** Counts, for each group of sessions that run the same code, how many players met a rule and how many broke it. */
import type { JoinEvent } from '../../model/events';
import type { Thresholds } from '../config';

/**
 * Something that an episode shows and a whole cohort may share. Those with a colon are counted among the players
 * who met what follows it; the others among all who moved.
 */
export type Trait = 'limit' | 'jump' | 'clock' | 'wall' | `${'over' | 'late' | 'ignored'}:${string}`;

export const MOVED = 'moved';
const PACE = 'pace';
/** Paces are counted in steps of this ratio. */
const PACE_STEP = 1.04;
const HOUR_MS = 3_600_000;

/** What some chapters of a session show. */
export interface Conduct {
  met: string[];
  /** The traits that its findings rest on. */
  shown: string[];
  /** Those that count towards "most players". */
  counted: string[];
  /** The minutes at each level of pace. */
  paces: Record<number, number>;
}

/** The chapters before `minute`, which need not be read again until one of them changes. */
export interface Bookmark {
  minute: number;
  /** Where its chapters were counted from. */
  origin: number;
  conduct: Conduct;
}

/** One session's part in its cohorts. */
export interface Profile {
  player: string;
  cohorts: string[];
  /** The keys that it adds to a tally. */
  keys: string[];
  /** What its findings rest on, and from which level: 0 for a trait, its fastest minute for the pace. */
  leans: [trait: string, level: number][];
  bookmark?: Bookmark;
}

/** For one player in a cohort, the sessions with each key. For the whole cohort, the players. */
export type Tally = Record<string, number>;

export interface Suspicion {
  cohort: string;
  trait: string;
  level: number;
}

export interface Cohort {
  key: string;
  /** As in "most players …". */
  label: string;
}

/** The narrowest first. The hour lets a fault that begins without a new build show against weeks of history. */
export function cohortsOf(join: JoinEvent, build: string | null): Cohort[] {
  const { server, map, clientBuild, role = 'player' } = join;
  const kind = `${role[0]}${join.speed == null ? '' : 'l'}`;
  const cohort = (label: string, ...parts: unknown[]): Cohort => ({ key: JSON.stringify([kind, ...parts]), label });
  return [
    cohort(`on map ${map}`, 'm', map, build),
    cohort(`on server ${server}`, 's', server, build),
    cohort(`who joined ${server} in that hour`, 'h', server, Math.floor(join.t / HOUR_MS)),
    ...(build === null ? [] : [cohort(`on build ${build}`, 'b', build)]),
    ...(clientBuild === undefined ? [] : [cohort(`on client build ${clientBuild}`, 'c', clientBuild)]),
  ];
}

/** A server reports to one collector, so only its other cohorts can have players elsewhere. */
export function spansServers(cohort: string): boolean {
  return !['s', 'h'].includes(JSON.parse(cohort)[1]);
}

function exposureOf(trait: string): string {
  return trait.includes(':') ? trait.slice(trait.indexOf(':') + 1) : MOVED;
}

export function paceLevel(pace: number): number {
  return Math.round(Math.log(pace) / Math.log(PACE_STEP));
}

export function tallyKeys(met: Iterable<string>, traits: readonly string[], level: number | undefined): string[] {
  const exposures = [...met, ...traits.map(exposureOf)].map((name) => `?${name}`);
  const keys = ['', ...exposures, ...traits.map((trait) => `!${trait}`), ...(level === undefined ? [] : [`~${level}`])];
  return [...new Set(keys)].sort();
}

export function leansOf(traits: readonly string[], fastestLevel: number | undefined): Profile['leans'] {
  const leans: Profile['leans'] = [...new Set(traits)].sort().map((trait) => [trait, 0]);
  return fastestLevel === undefined ? leans : [...leans, [PACE, fastestLevel]];
}

/** Adds or takes away one session's keys. A player counts once in the cohort, however many sessions they have. */
export function countKeys(keys: readonly string[], sign: 1 | -1, ofPlayer: Tally, ofCohort: Tally): void {
  const add = (tally: Tally, key: string): number => {
    const count = (tally[key] ?? 0) + sign;
    if (count > 0) tally[key] = count;
    else delete tally[key];
    return count;
  };
  for (const key of keys) if (add(ofPlayer, key) === (sign === 1 ? 1 : 0)) add(ofCohort, key);
}

function isShared(tally: Tally, trait: string, { sharedPlayers, sharedShare }: Thresholds): boolean {
  const players = tally[`!${trait}`] ?? 0;
  return players >= sharedPlayers && players > sharedShare * tally[`?${exposureOf(trait)}`];
}

/** A game with mounts has a fast minority, so one must also be clear of the upper quarter. */
function paceLevels(tally: Tally, thresholds: Thresholds): { usual: number; outlier: number } | undefined {
  const levels = Object.keys(tally)
    .filter((key) => key[0] === '~')
    .map((key) => ({ level: Number(key.slice(1)), count: tally[key] }))
    .sort((one, other) => one.level - other.level);
  const players = Math.min(
    tally[''] ?? 0,
    levels.reduce((total, { count }) => total + count, 0),
  );
  if (players < thresholds.outlierPlayers) return undefined;
  function levelAt(share: number): number {
    let passed = 0;
    const total = levels.reduce((all, { count }) => all + count, 0);
    for (const { level, count } of levels) {
      passed += count;
      if (passed > Math.floor(share * (total - 1))) return level;
    }
    return NaN;
  }
  const margin = paceLevel(thresholds.outlierRatio);
  const usual = levelAt(0.5);
  return { usual, outlier: Math.max(usual + margin, levelAt(0.75) + Math.ceil(margin / 2)) };
}

/** The sessions to judge again, because a cohort's conclusions changed with its tally. */
export function changedConclusions(cohort: string, before: Tally, after: Tally, thresholds: Thresholds): Suspicion[] {
  const traits = new Set(
    [...Object.keys(before), ...Object.keys(after)].filter((key) => key[0] === '!').map((key) => key.slice(1)),
  );
  const changed = [...traits]
    .filter((trait) => isShared(before, trait, thresholds) !== isShared(after, trait, thresholds))
    .map((trait) => ({ cohort, trait, level: 0 }));
  const [old, now] = [before, after].map((tally) => paceLevels(tally, thresholds));
  if (old?.usual === now?.usual && old?.outlier === now?.outlier) return changed;
  // When a cohort gains or loses its baseline, it takes over from another cohort's, whose outliers may be slower.
  const level = old && now ? Math.min(old.outlier, now.outlier) : -Number.MAX_VALUE;
  return [...changed, { cohort, trait: PACE, level }];
}

/**
 * One session's view of the others. It gives conclusions and no counts, since a finding is judged again only when
 * a conclusion changes, and must read the same whenever it was judged.
 */
export class Population {
  constructor(
    private readonly cohorts: readonly (Cohort & { tally: Tally })[],
    private readonly thresholds: Thresholds,
  ) {}

  /** The label of a cohort most of whose players share one of the traits. */
  sharing(traits: readonly Trait[]): string | undefined {
    return this.cohorts.find(({ tally }) => traits.some((trait) => isShared(tally, trait, this.thresholds)))?.label;
  }

  /** The median player's pace, if `pace` lies far above it. */
  outrunBy(pace: number): { label: string; pace: number } | undefined {
    for (const { label, tally } of this.cohorts) {
      const levels = paceLevels(tally, this.thresholds);
      if (levels) return paceLevel(pace) > levels.outlier ? { label, pace: PACE_STEP ** levels.usual } : undefined;
    }
    return undefined;
  }
}
