/**
 * A server that only validates has no position to compare a claim with. But a client that is sent to a place tells
 * where it took that to be, and one that garbles its positions leaps whenever it obeys. This finds the mapping that
 * turns those leaps back into walks.
 */
import { type GridPoint, gridFromWorld, worldFromGrid } from '../../geometry/transforms';
import type { TimeRange } from '../../model/page';
import { anchorOffset, type Mismatch, repacked, SWAPPED_AXES, swappedWorldAxes, widthMismatch } from '../coordinates';
import { best } from '../numbers';
import { Excuses } from './excuses';
import type { Scene } from './scene';
import { spread } from './shape';
import { distance } from './track';

interface Reach {
  point: GridPoint;
  tiles: number;
}

/** A step that no walk covers, from the claim before or from the target of any correction under way. */
interface Leap {
  t: number;
  to: GridPoint;
  before: Reach;
  targets: Reach[];
}

interface Mapping extends Omit<Mismatch, 'matched'> {
  /** Where the client was, when it claimed this. */
  meant(point: GridPoint): GridPoint;
}

export type Garbling = Mismatch & TimeRange;

const SLACK_TILES = 0.05;
const SLACK_SHARE = 1.06;
const UNREPORTED_RTT_MS = 500;
const RETURN_MS = 4000;
const MIN_REFUSALS_OF_WIDTH = 8;
const MAX_LEAPS = 60;
const MIN_EXPLAINED_SHARE = 0.7;
/** By chance a leap lands within reach about as often as the square of that reach over its length. */
const MAX_CHANCE = 0.01;
const EXACT_TILES = 0.04;

export const VERTEX_SHIFTS: GridPoint[] = [
  ...[-0.5, 0.5].flatMap((col) => [-0.5, 0.5].map((row) => ({ col, row }))),
  ...[-1, 1].flatMap((tiles) => [
    { col: tiles, row: 0 },
    { col: 0, row: tiles },
  ]),
];

function isWithin(point: GridPoint, reach: Reach): boolean {
  return distance(point, reach.point) <= reach.tiles;
}

/** The steps that no walk from the claim before covers. */
function longStepsOf(scene: Scene): Leap[] {
  const { pulse, track, rules } = scene;
  const { samples } = pulse;
  const excuses = new Excuses(scene);
  const leaps: Leap[] = [];
  function reachOf(point: GridPoint, since: number, index: number): Reach {
    const [start, end] = [samples.t(since), samples.t(index)];
    const clientMs = pulse.clientMs(since, index);
    const ms = clientMs > 0 ? clientMs : Math.max(end - start, pulse.usualMs) + (scene.frameMs ?? 50);
    return { point, tiles: SLACK_SHARE * scene.reachTiles(rules.lenientAt(start, end), ms) + SLACK_TILES };
  }
  for (let index = 1; pulse.isClaimed && index < samples.length; index++) {
    const [start, t, to] = [samples.t(index - 1), samples.t(index), samples.point(index)];
    const before = reachOf(samples.point(index - 1), index - 1, index);
    const earliest = start - 1.2 * (scene.rttAt(t) ?? UNREPORTED_RTT_MS) - 2 * (scene.frameMs ?? 50);
    if (isWithin(to, before) || excuses.isPushed(start, t) || excuses.isUnsettled(t)) continue;
    const targets = track.corrections
      .filter((correction) => correction.claim >= 0 && correction.claim < index && correction.t >= earliest)
      .map((correction) => reachOf(correction.to, correction.claim, index));
    leaps.push({ t, to, before, targets });
  }
  return leaps;
}

function isObeying({ to, targets }: Leap): boolean {
  return targets.some((target) => isWithin(to, target));
}

export function leapsOf(scene: Scene): Leap[] {
  return longStepsOf(scene).filter((step) => !isObeying(step));
}

function mappingsAt(scene: Scene, t: number): Mapping[] {
  const size = scene.geometryAt(t);
  function swappedInWorld({ col, row }: GridPoint): GridPoint {
    const { x, y } = worldFromGrid({ col, row }, size);
    return gridFromWorld({ x: y, y: x }, size);
  }
  // Some width fits any leap, so only the likely slips are tried: one out, or a power of two.
  const width = size.indexWidth ?? 0;
  const widths = width > 2 ? [width + 1, width - 1, 2 ** Math.ceil(Math.log2(width))] : [];
  return [
    { ...SWAPPED_AXES, meant: ({ col, row }) => ({ col: row, row: col }) },
    { ...swappedWorldAxes(size), meant: swappedInWorld },
    ...widths
      .filter((other) => other !== width)
      .map((other) => ({ ...widthMismatch(other, width), meant: (point: GridPoint) => repacked(point, width, other) })),
  ];
}

/** How likely a leap is to fit by chance; nothing where it does not fit. */
function chanceOf({ to, before, targets }: Leap, { meant }: Mapping): number | undefined {
  const chances = [before, ...targets].flatMap((reach) => {
    const missTiles = distance(meant(to), reach.point);
    const isExact = missTiles < EXACT_TILES;
    return missTiles <= reach.tiles ? ((isExact ? EXACT_TILES : reach.tiles) / distance(to, reach.point)) ** 2 : [];
  });
  if (chances.length > 0) return Math.min(...chances);
  const from = { ...before, point: meant(before.point) };
  if (isWithin(to, from)) return (before.tiles / distance(to, before.point)) ** 2;
  // A mapping that stretches the way makes leaps of ordinary steps, but it shortens a cheat's as well.
  return isWithin(meant(to), from) ? 1 : undefined;
}

function findGarblings(scene: Scene): Garbling[] {
  const steps = longStepsOf(scene);
  const all = steps.filter((step) => !isObeying(step));
  return scene.track.stays.flatMap(({ since }, place, stays) => {
    const until = stays[place + 1]?.since ?? Infinity;
    const leaps = spread(
      all.filter(({ t }) => t >= since && t < until),
      MAX_LEAPS,
    );
    if (leaps.length === 0) return [];
    const fits = mappingsAt(scene, leaps[0].t).map((mapping) => {
      const explained = leaps.filter((leap) => chanceOf(leap, mapping) !== undefined);
      const chance = explained.reduce((product, leap) => product * (chanceOf(leap, mapping) ?? 1), 1);
      // A client that goes back to the right place when it is told has only jumped.
      const returns = steps.filter(
        (step) =>
          isObeying(step) &&
          !isObeying({ ...step, to: mapping.meant(step.to) }) &&
          explained.some(({ t }) => t < step.t && step.t - t < RETURN_MS),
      );
      const isMost = explained.length >= MIN_EXPLAINED_SHARE * (leaps.length + Math.min(returns.length, leaps.length));
      return { mapping, explained, chance: isMost ? chance : 1 };
    });
    const { mapping, explained, chance } = best(fits, (fit) => -fit.chance);
    // Along a row, a jump of as many tiles as the row's number fits a width too. The bug does not let go, though.
    const refusals = scene.track.corrections.filter(({ t }) => t >= (explained[0]?.t ?? Infinity)).length;
    if (chance > MAX_CHANCE || (mapping.cause === 'index-width' && refusals < MIN_REFUSALS_OF_WIDTH)) return [];
    const { cause, description, facts } = mapping;
    const [start, end] = [explained[0].t, explained[explained.length - 1].t];
    return { cause, description, facts, matched: explained.length, start, end };
  });
}

const known = new WeakMap<Scene, Garbling[]>();

export function garblingDuring(scene: Scene, start: number, end: number): Mismatch | undefined {
  if (!known.has(scene)) known.set(scene, findGarblings(scene));
  const garbling = known.get(scene)?.find((other) => other.start <= end && start <= other.end);
  if (!garbling) return undefined;
  const { cause, description, facts, matched } = garbling;
  return { cause, description, facts, matched };
}

/** How many steps show the client to have this offset: by a leap that is a walk without it, or by a step aside. */
export function echoesOfShift(scene: Scene, shift: GridPoint, leaps: readonly Leap[]): number {
  const less = ({ col, row }: GridPoint): GridPoint => ({ col: col - shift.col, row: row - shift.row });
  const echoes = leaps.filter(({ to, before, targets }) =>
    (targets.length > 0 ? targets : [before]).some((reach) => isWithin(less(to), reach)),
  );
  return (echoes.length >= leaps.length / 2 ? echoes.length : 0) + sidesteps(scene, shift);
}

/** How many steps are the step before or after plus exactly this offset, as when it sets in. */
function sidesteps(scene: Scene, shift: GridPoint): number {
  const { pulse, track } = scene;
  const { samples } = pulse;
  const stepOf = (index: number, ms: number): GridPoint => ({
    col: ((samples.col(index) - samples.col(index - 1)) * ms) / pulse.turnMs(index),
    row: ((samples.row(index) - samples.row(index - 1)) * ms) / pulse.turnMs(index),
  });
  let count = 0;
  for (let index = 2; pulse.isClaimed && index + 1 < samples.length; index++) {
    const ms = pulse.turnMs(index);
    const { col, row } = stepOf(index, ms);
    const walked = { col: col - shift.col, row: row - shift.row };
    const isAside = [index - 1, index + 1].some((other) => distance(stepOf(other, ms), walked) < EXACT_TILES / 2);
    const isAlone = [index - 1, index + 1].every((other) => distance(stepOf(other, ms), { col, row }) > 0.3);
    if (!isAside || !isAlone || Math.abs(Math.hypot(walked.col, walked.row) - Math.hypot(col, row)) < EXACT_TILES)
      continue;
    const [start, end] = [samples.t(index - 2), samples.t(index)];
    const earliest = start - (scene.rttAt(end) ?? UNREPORTED_RTT_MS);
    if (!track.corrections.some(({ t }) => t >= earliest && t < end)) count++;
  }
  return count;
}

export function shiftMismatch(scene: Scene, shift: GridPoint, t: number): Omit<Mismatch, 'matched'> {
  const { cause, description, facts } = anchorOffset(
    [{ client: shift, server: { col: 0, row: 0 } }],
    scene.geometryAt(t),
  );
  return { cause, description, facts };
}
