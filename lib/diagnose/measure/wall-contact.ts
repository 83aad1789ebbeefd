/** What a client's contacts with walls show: that it ignores them, or that it has them all a little to one side. */
import { type GridPoint, tileFromGrid } from '../../geometry/transforms';
import { WALL_GRACE_MS, wallCrossing } from '../../map/wall-test';
import { Field } from '../../wire/rows';
import { isWhole, type Mismatch } from '../coordinates';
import { best, runsOf, shareOf } from '../numbers';
import type { Place } from '../symptoms';
import { Excuses } from './excuses';
import { echoesOfShift, leapsOf, shiftMismatch, VERTEX_SHIFTS } from './leaps';
import type { Scene } from './scene';
import { type Correction, distance, expectedAt, isBackToClaim, placeOf } from './track';

const BUMP_TILES = 0.05;
/** A shorter way through a wall only cuts its corner. */
const THROUGH_TILES = 0.8;
const MIN_BUMPS = 3;
const PROBE_TILES = 0.2;
/** A server that runs the client's commands stops this near to a wall. */
const STOPPED_TILES = 0.8;
const MAX_BEYOND_TILES = 12;
const ROUND_CONTACT_MS = 1000;
const MIN_SURE_ECHOES = 3;
const MIN_STEERING_SHARE = 0.6;
const NOWHERE = { col: NaN, row: NaN };
const CORNERS = [-1, 1].flatMap((col) => [-1, 1].map((row) => ({ col, row })));

function moved(point: GridPoint, by: GridPoint, times: number): GridPoint {
  return { col: point.col + by.col * times, row: point.row + by.row * times };
}

function headingOf(from: GridPoint, to: GridPoint): GridPoint {
  const tiles = distance(from, to);
  return { col: (to.col - from.col) / tiles, row: (to.row - from.row) / tiles };
}

function isWall(scene: Scene, point: GridPoint, t: number): boolean {
  const { col, row } = tileFromGrid(point);
  return !!scene.groundAt(t)?.isBlocked(col, row, t);
}

function cornersOf(point: GridPoint, tiles: number): GridPoint[] {
  return CORNERS.map((corner) => moved(point, corner, tiles));
}

function isInOldWall(scene: Scene, point: GridPoint, t: number, depthTiles: number): boolean {
  return (
    isWall(scene, point, t - WALL_GRACE_MS) && cornersOf(point, depthTiles).every((corner) => isWall(scene, corner, t))
  );
}

/**
 * A server that runs the client's commands slides along a wall, and so falls behind on one axis only. This is the wall
 * that the client's own step went through meanwhile.
 */
function wallSlidAlong(scene: Scene, { t, claim }: Correction): GridPoint | undefined {
  const { claims } = scene.track;
  const errorAt = (index: number): GridPoint => moved(claims.point(index), expectedAt(claims, index) ?? NOWHERE, -1);
  const [from, to] = [claims.point(claim - 1), claims.point(claim)];
  const growth = moved(errorAt(claim), errorAt(claim - 1), -1);
  const [along, across] =
    Math.abs(growth.col) > Math.abs(growth.row) ? (['col', 'row'] as const) : (['row', 'col'] as const);
  const isSlide =
    Math.abs(growth[across]) < BUMP_TILES / 5 &&
    Math.abs(to[across] - from[across]) > BUMP_TILES &&
    Math.abs(growth[along]) > BUMP_TILES &&
    growth[along] * (to[along] - from[along]) > 0;
  return isSlide && distance(from, to) <= MAX_BEYOND_TILES ? wallsOnLine(scene, from, to, t)[0] : undefined;
}

function wallsOnLine(scene: Scene, from: GridPoint, to: GridPoint, t: number): GridPoint[] {
  return Array.from({ length: Math.floor(distance(from, to) / PROBE_TILES) }, (_, place) =>
    moved(from, headingOf(from, to), (place + 1) * PROBE_TILES),
  ).filter((probe) => isInOldWall(scene, probe, t, BUMP_TILES / 2));
}

/** The wall that the corrected claim lay in, or that stopped the server's own copy of the player and not the client. */
function wallMet(scene: Scene, excuses: Excuses, correction: Correction, hasEntered: boolean): GridPoint | undefined {
  const { t, client, to, claim } = correction;
  if (!client || !placeOf(client) || !placeOf(to) || isWall(scene, to, t) || excuses.isCarried(t, t)) return undefined;
  if (isInOldWall(scene, client, t, BUMP_TILES)) return client;
  const tiles = distance(client, to);
  if (claim < 1 || !scene.pulse.isClaimed || tiles > MAX_BEYOND_TILES) return undefined;
  const walkMs = scene.pulse.turnMs(claim) + (scene.rttAt(t) ?? 0);
  if (tiles > 1.05 * scene.reachTiles(scene.rules.lenientAt(t), walkMs)) return undefined;
  const inside = wallsOnLine(scene, to, client, t);
  const isThrough = inside.length * PROBE_TILES >= THROUGH_TILES && distance(inside[0], to) <= STOPPED_TILES;
  return isThrough && (hasEntered || !isBackToClaim(scene.track, correction))
    ? inside[0]
    : wallSlidAlong(scene, correction);
}

/**
 * A server that refuses each claim at a wall keeps the client from getting deep into it. Sparse claims meet few
 * walls in one run, so `others` count too: all the corrections nearby that neither lag nor an effect accounts for.
 */
export function wallBumpedInto(
  scene: Scene,
  run: readonly Correction[],
  others: readonly Correction[],
): Place | undefined {
  if (run.length === 0 || !scene.groundAt(run[0].t)?.hasWalls) return undefined;
  const excuses = new Excuses(scene);
  // Between an old claim and a new one an honest player may have turned a corner, but has never been in the wall.
  const hasEntered = isRefusedInWall(
    scene,
    run.filter(({ t }) => !excuses.isCarried(t, t)),
  );
  const wallsOf = (corrections: readonly Correction[]): GridPoint[] =>
    corrections.flatMap((correction) => wallMet(scene, excuses, correction, hasEntered) ?? []);
  const walls = wallsOf(run);
  const grazes = run.filter((correction) => isRefusedInWall(scene, [correction])).length;
  // Each wall that stops the server's own copy leaves an error that is corrected until the client hears of it.
  const places = new Set(walls.map((wall) => String(placeOf(tileFromGrid(wall))))).size;
  const isAtSeveral = places >= MIN_BUMPS && !run.some((correction) => isBackToClaim(scene.track, correction));
  if (walls.length === 0 || Math.max(walls.length, grazes) < run.length / (isAtSeveral ? 4 : 2)) return undefined;
  const isRepeated = walls.length >= MIN_BUMPS || wallsOf(others).length >= Math.max(MIN_BUMPS, others.length / 3);
  return (isRepeated && placeOf(tileFromGrid(walls[0]))) || undefined;
}

interface Contact {
  t: number;
  point: GridPoint;
  heading: GridPoint;
}

/** Whether a client that was sent back came at the wall along the same line again, where the offset would move it aside. */
function isRetraced(scene: Scene, shift: GridPoint): boolean {
  const { track, pulse } = scene;
  const rounds = runsOf(track.corrections, (last, next) => distance(last.to, next.to) < BUMP_TILES);
  const returns = rounds.flatMap(([first, ...later]) => {
    if (!first.client) return [];
    const heardAt = first.t + (scene.rttAt(first.t) ?? ROUND_CONTACT_MS) + pulse.longMs;
    const way = headingOf(first.to, first.client);
    const aside = ({ col, row }: GridPoint): number => Math.abs(col * way.row - row * way.col);
    return later.flatMap(({ t, client }) =>
      client && t > heardAt ? aside(moved(client, first.to, -1)) < aside(shift) / 5 : [],
    );
  });
  return shareOf(returns, Boolean) > 0.5;
}

/** Whether, even less the offset, some step about then went through a wall that it had no time to go round. */
function passesThroughWall(scene: Scene, excuses: Excuses, shift: GridPoint, near: number): boolean {
  const { samples, longMs } = scene.pulse;
  const last = samples.indexAt(near + scene.thresholds.episodeGapMs);
  for (let index = Math.max(1, samples.indexAt(near - scene.thresholds.episodeGapMs)); index <= last; index++) {
    const [start, end] = [samples.t(index - 1), samples.t(index)];
    const [from, to] = [moved(samples.point(index - 1), shift, -1), moved(samples.point(index), shift, -1)];
    const walkMs = Math.max(end - start, scene.pulse.turnMs(index), longMs);
    const reachTiles = scene.reachTiles(scene.rules.lenientAt(start, end), walkMs);
    const ground = scene.groundAt(end);
    const isPulled = scene.track.corrections.some(
      ({ t }) => t <= start && t > start - (scene.rttAt(end) ?? 0) - 2 * longMs,
    );
    if (!ground || isPulled || excuses.isCarried(start, end)) continue;
    if (wallCrossing(ground, { ...from, t: start }, { ...to, t: end }, reachTiles)?.kind === 'through') return true;
  }
  return false;
}

function findShift(scene: Scene): Mismatch | undefined {
  const { samples } = scene.pulse;
  if (samples.has(Field.ExpectedCol)) return undefined;
  const excuses = new Excuses(scene);
  const touches: Contact[] = [];
  for (let index = 1; index < samples.length; index++) {
    const [t, point, before] = [samples.t(index), samples.point(index), samples.point(index - 1)];
    if (!isWall(scene, point, t) || distance(before, point) < BUMP_TILES || excuses.isCarried(t, t)) continue;
    touches.push({ t, point, heading: headingOf(before, point) });
  }
  if (touches.length === 0) return undefined;
  // Only the first step into a tile is steered. The later ones may be replays of corrections.
  const tiles = touches.map(({ point }) => String(placeOf(tileFromGrid(point))));
  const contacts = touches.filter((_, place) => tiles.indexOf(tiles[place]) === place);
  const first = Math.max(0, samples.indexAt(contacts[0].t - ROUND_CONTACT_MS));
  const last = samples.indexAt(touches[touches.length - 1].t + ROUND_CONTACT_MS);
  function clearsPath(shift: GridPoint): boolean {
    for (let index = first; index <= last; index++) {
      const t = samples.t(index);
      if (isInOldWall(scene, moved(samples.point(index), shift, -1), t, BUMP_TILES) && !excuses.isCarried(t, t))
        return false;
    }
    return !passesThroughWall(scene, excuses, shift, contacts[0].t);
  }
  const steeringShare = (shift: GridPoint): number =>
    shareOf(contacts, ({ t, point, heading }) =>
      [-1, -0.5, 0, 0.5, 1].every((along) =>
        cornersOf(moved(moved(point, shift, -1), heading, along), BUMP_TILES / 5).every(
          (corner) => !isWall(scene, corner, t),
        ),
      ),
    );
  // A whole tile aside clears any one pillar, so that takes every contact, or walls met in several places and directions.
  const [{ point: place, heading: way }] = contacts;
  const isVaried = contacts.some(({ point, heading }) => distance(point, place) > 3 && distance(heading, way) > 0.5);
  const isSteered = (shift: GridPoint): boolean =>
    !isRetraced(scene, shift) && steeringShare(shift) >= (isVaried || !isWhole(shift) ? MIN_STEERING_SHARE : 1);
  const leaps = leapsOf(scene);
  // A correction may put the client itself into a wall, so where the offset comes back after each, that is enough.
  function isLikely({ shift, echoes }: { shift: GridPoint; echoes: number }): boolean {
    const steering = steeringShare(shift);
    const isCredible = steering >= MIN_STEERING_SHARE || !isRetraced(scene, shift);
    if (echoes >= MIN_SURE_ECHOES && steering > MIN_STEERING_SHARE) return true;
    return (echoes > (isCredible ? 0 : 1) || isSteered(shift)) && clearsPath(shift);
  }
  const shifts = VERTEX_SHIFTS.map((shift) => ({ shift, echoes: echoesOfShift(scene, shift, leaps) })).filter(isLikely);
  if (shifts.length === 0) return undefined;
  const { shift } = best(shifts, (one) => one.echoes + steeringShare(one.shift));
  const { cause, description, facts } = shiftMismatch(scene, shift, contacts[0].t);
  return {
    cause,
    description: `${description}, so the player seems to brush walls that they are walking past`,
    facts,
    matched: touches.length,
  };
}

const shifts = new WeakMap<Scene, Mismatch | undefined>();

/**
 * A server that only validates has no position to compare with, but its walls are one. Less the offset of an anchor,
 * an honest path is clear of them all, and steers past them. A cheat's heads into them.
 */
export function shiftOfWalls(scene: Scene): Mismatch | undefined {
  if (!shifts.has(scene)) shifts.set(scene, findShift(scene));
  return shifts.get(scene);
}

/** The first wall inside which the server refused one of these claims. */
export function wallRefusedIn(scene: Scene, run: readonly Correction[]): Place | undefined {
  const client = run.find(({ t, client }) => !!client && !!placeOf(client) && isWall(scene, client, t))?.client;
  return (client && placeOf(tileFromGrid(client))) || undefined;
}

export function isRefusedInWall(scene: Scene, run: readonly Correction[]): boolean {
  return wallRefusedIn(scene, run) !== undefined;
}
