/** Being where the rules allow nobody: off the map, in a wall, or anywhere else than at the spot of a root. */
import { emptyBox, extendBox } from '../../geometry/box';
import { type GridPoint, tileFromGrid } from '../../geometry/transforms';
import { isOnMap } from '../../map/geometry';
import { WALL_GRACE_MS, wallCrossing } from '../../map/wall-test';
import { findMismatch } from '../coordinates';
import { brief, runsOf } from '../numbers';
import type { SpeedSpan } from '../speed-rules';
import type { OffMapOffence, Place, RootOffence, WallOffence } from '../symptoms';
import { pair } from '../words';
import { type Ledger, StepKind } from './budget';
import { Excuses, type Step } from './excuses';
import type { Scene } from './scene';
import { isAccepted } from './speed';
import { type Correction, distance, placeOf, type Samples } from './track';

const SAME_EXCURSION_MS = 5000;
const MAX_WALL_OFFENCES = 8;
const BUMP_TILES = 0.05;
const MIN_BUMPS = 3;
/** Before this, and a round trip and a half, nothing about a root is even suspicious. */
const ROOT_SUSPICION_MS = 1000;
const MIN_SUSPECT_ROOT_MS = 2500;

/** A map is convex, so when the corners of the samples' box are on it, they all are. */
function isWhollyOnMap(scene: Scene, samples: Samples): boolean {
  const ground = scene.groundAt(scene.window.end);
  if (!ground || samples.length === 0) return true;
  const [start, end] = [samples.t(0), samples.t(samples.length - 1)];
  if (
    scene.groundAt(start) !== ground ||
    scene.groundAt(end) !== ground ||
    ground.geometryAt(start) !== ground.geometryAt(end)
  )
    return false;
  const box = emptyBox();
  for (let index = 0; index < samples.length; index++) extendBox(box, samples.col(index), samples.row(index));
  const { minCol, minRow, maxCol, maxRow } = box;
  return [minCol, maxCol].every((col) =>
    [minRow, maxRow].every((row) => isOnMap(ground.geometryAt(end), { col, row })),
  );
}

/** The indexes of the samples that are off the map. Round a map change, either map will do. */
export function offMapIndexes(scene: Scene, samples: Samples): Set<number> {
  const indexes = new Set<number>();
  if (isWhollyOnMap(scene, samples)) return indexes;
  const changes = scene.effects.filter(({ kind }) => kind === 'map').map((effect) => [effect.t, scene.knownBy(effect)]);
  for (let index = 0; index < samples.length; index++) {
    const t = samples.t(index);
    const ground = scene.groundAt(t);
    if (!ground || isOnMap(ground.geometryAt(t), samples.point(index))) continue;
    if (!changes.some(([start, end]) => start - 300 <= t && t <= end)) indexes.add(index);
  }
  return indexes;
}

export function offMapOffences(scene: Scene): OffMapOffence[] {
  const { positions, claims, events } = scene.track;
  const strays = [positions, claims].flatMap((samples) =>
    [...offMapIndexes(scene, samples)].map((index) => {
      const before = index > 0 ? samples.point(index - 1) : undefined;
      return { t: samples.t(index), point: samples.point(index), before, isServers: samples === positions };
    }),
  );
  for (const event of events) {
    if (event.type !== 'pos' && event.type !== 'claim') continue;
    const point: GridPoint = { col: Number(event.col), row: Number(event.row) };
    if (placeOf(point) && Number.isFinite(Number(event.height ?? 0))) continue;
    strays.push({ t: event.t, point, before: undefined, isServers: event.type === 'pos' });
  }
  const own = strays.filter(({ t }) => scene.isOwn(t)).sort((one, other) => one.t - other.t);
  return runsOf(own, (last, next) => next.t - last.t <= SAME_EXCURSION_MS).map((run) => {
    const [{ t, point, before }] = run;
    const reachTiles = scene.reachTiles(Math.min(scene.rules.lenientAt(t), 20), 2 * scene.pulse.usualMs);
    const mismatch = before && findMismatch([{ client: point, server: before }], scene.geometryAt(t), reachTiles);
    return {
      type: 'off-map',
      ...scene.located(t, run[run.length - 1].t, t, point),
      isAccepted: run.some(({ isServers }) => isServers),
      position: pair(point.col, point.row),
      samples: run.length,
      ...(mismatch && { mismatch }),
    };
  });
}

function stepAt(scene: Scene, index: number, timeMs: number): Step {
  const { samples } = scene.pulse;
  const [start, end] = [samples.t(index - 1), samples.t(index)];
  const reachTiles =
    scene.reachTiles(scene.rules.lenientAt(start, end), timeMs) * (1 + scene.thresholds.speedToleranceShare);
  return { from: samples.point(index - 1), to: samples.point(index), start, end, reachTiles };
}

export function wallOffences(scene: Scene, ledger: Ledger, excuses: Excuses): WallOffence[] {
  const { pulse, window, track } = scene;
  const { samples } = pulse;
  const offences: WallOffence[] = [];
  if (!track.stays.some(({ since }) => scene.groundAt(since)?.hasWalls)) return offences;
  let openCol = NaN;
  let openRow = NaN;
  const last = samples.indexBefore(window.end);
  for (
    let index = Math.max(1, samples.indexBefore(window.start) + 1);
    index <= last && offences.length < MAX_WALL_OFFENCES;
    index++
  ) {
    const col = Math.round(samples.col(index));
    const row = Math.round(samples.row(index));
    if (col === openCol && row === openRow) continue;
    const t = samples.t(index);
    const ground = scene.groundAt(t);
    const wasNextTo = Math.max(Math.abs(col - openCol), Math.abs(row - openRow)) === 1;
    openCol = ground?.isBlocked(col, row, t) ? NaN : col;
    openRow = row;
    if (wasNextTo && col === openCol) continue;
    const kind = ledger.kinds[index];
    const isWalked = kind === StepKind.Charged || (kind === StepKind.Unjudged && scene.rules.lenientAt(t) === Infinity);
    if (!ground || !isWalked) continue;

    const step = stepAt(scene, index, Math.max(t - samples.t(index - 1), ledger.paidMs[index], pulse.turnMs(index)));
    const crossing = wallCrossing(ground, { ...step.from, t: step.start }, { ...step.to, t }, step.reachTiles);
    if (!crossing || excuses.isCarried(step.start, t) || excuses.skillAt(step) || excuses.explains(step)) continue;
    if (track.gaps.some((gap) => gap.start < t && step.start < gap.end + scene.thresholds.effectGraceMs)) continue;
    offences.push({
      type: 'wall',
      ...scene.located(t, t, t, step.from),
      isAccepted: isAccepted(scene, t, step.to, 0.3),
      rttMs: scene.rttAt(t),
      tile: [crossing.col, crossing.row],
      way: crossing.kind,
    });
  }
  return offences;
}

/** A server that refuses each claim as it enters a wall keeps the client from getting deep into it. */
export function wallBumpedInto(scene: Scene, corrections: readonly Correction[]): Place | undefined {
  const excuses = new Excuses(scene);
  const tiles = corrections.flatMap(({ t, client, to }) => {
    const ground = scene.groundAt(t);
    if (!client || !placeOf(client) || !ground?.hasWalls || excuses.isCarried(t, t)) return [];
    const isWall = (point: GridPoint, at: number): boolean =>
      ground.isBlocked(tileFromGrid(point).col, tileFromGrid(point).row, at);
    const skin = [-1, 1].flatMap((cols) =>
      [-1, 1].map((rows) => ({ col: client.col + cols * BUMP_TILES, row: client.row + rows * BUMP_TILES })),
    );
    const isIn = isWall(client, t - WALL_GRACE_MS) && skin.every((point) => isWall(point, t)) && !isWall(to, t);
    return isIn ? tileFromGrid(client) : [];
  });
  return tiles.length >= Math.max(MIN_BUMPS, corrections.length / 2) ? [tiles[0].col, tiles[0].row] : undefined;
}

/** A client that got a root very late serves it afterwards. */
function standsLater(scene: Scene, end: number): boolean {
  const { samples } = scene.pulse;
  const nextRoot = scene.rules.roots.find(({ start }) => start >= end)?.start ?? Infinity;
  const until = Math.min(end + scene.thresholds.rootGraceMs, nextRoot);
  let stillMs = 0;
  for (let index = samples.indexAt(end) + 1; index < samples.length && samples.t(index) < until; index++) {
    if (index > 0 && scene.stepLength(index) === 0) stillMs += samples.t(index) - samples.t(index - 1);
  }
  return stillMs >= ROOT_SUSPICION_MS;
}

function measureRoot(scene: Scene, excuses: Excuses, { source, start, end }: SpeedSpan): RootOffence | undefined {
  const { pulse, thresholds, track } = scene;
  const { samples } = pulse;
  if (source?.type !== 'effect' || !scene.overlapsWindow({ start, end })) return undefined;
  if (track.gaps.some((gap) => gap.start < end && start < gap.end)) return undefined;
  const rttMs = Math.max(scene.rttAt(start) ?? 0, (scene.ackOf(source) ?? start) - start);
  const moves: Step[] = [];
  let obeyedAt = Infinity;
  for (
    let index = Math.max(1, samples.indexAt(start) + 2);
    index < samples.length && samples.t(index) <= end;
    index++
  ) {
    const step = stepAt(scene, index, pulse.turnMs(index));
    if (distance(step.from, step.to) === 0 || excuses.isCarried(step.start, step.end) || excuses.isUnsettled(step.end))
      continue;
    const answered = track.corrections.findLast(({ t }) => t >= start && t <= step.end);
    const isBack = answered && distance(step.to, answered.to) < distance(step.from, answered.to);
    const isSnap = isBack && distance(step.from, answered.to) - distance(step.to, answered.to) > 1.5 * step.reachTiles;
    if (isSnap && distance(step.to, answered.to) <= 1.5 * step.reachTiles) obeyedAt = Math.min(obeyedAt, step.end);
    if (!isBack && !excuses.obeysCorrection(step)) moves.push(step);
  }

  const isAcked = scene.ackOf(source) !== undefined;
  const knownBy = scene.knownBy(source, isAcked ? thresholds.effectGraceMs : thresholds.rootGraceMs + rttMs);
  const hasEarlierPulls = track.corrections.some(({ t }) => t < start && t >= start - thresholds.effectGraceMs / 2);
  const stages = [
    { proof: isAcked ? 'ack' : 'time', since: knownBy },
    // Messages arrive in order, so a client that obeyed a later correction had the root.
    { proof: 'correction', since: isAcked || hasEarlierPulls ? Infinity : obeyedAt },
    { proof: 'none', since: isAcked ? knownBy : scene.knownBy(source, ROOT_SUSPICION_MS + 1.5 * rttMs) },
  ] as const;
  for (const { proof, since } of stages) {
    const late = moves.filter((step) => step.start >= since);
    // A client that is put back after every claim seems to stand still, but is corrected again and again.
    const isQuiet =
      !excuses.isUnsettled(since) &&
      !scene.silences.some((silence) => silence.isStall && silence.start < end && silence.settledAt > since);
    const pulls = track.corrections.filter(
      ({ t, client, to }) => t > since + rttMs + pulse.longMs && t <= end && client && distance(client, to) > 0.05,
    );
    const isPulledLong = pulls.length >= 2 && pulls[pulls.length - 1].t - pulls[0].t >= 0.9 * ROOT_SUSPICION_MS;
    const isPulledOn =
      isQuiet && (proof === 'ack' ? isPulledLong : proof === 'none' && pulls.length > (isAcked ? 0 : 1));
    const walked = late.reduce((total, { from, to }) => total + distance(from, to), 0);
    const hasWalked =
      walked >= thresholds.rootTiles + (scene.isStepping ? 1 : 0) && (late.length > 1 || pulse.usualMs >= 500);
    if (!hasWalked && !(isPulledOn && !excuses.isCarried(since, end))) continue;
    const until = Math.max(late.at(-1)?.end ?? since, isPulledOn ? pulls[pulls.length - 1].t : since);
    if (proof === 'correction' && until - since < ROOT_SUSPICION_MS) continue;
    const isToTheEnd = until >= end - Math.max(500, 1.5 * pulse.longMs, rttMs + pulse.longMs);
    if (
      proof === 'none' &&
      (!isToTheEnd || (!isAcked && (end - start < MIN_SUSPECT_ROOT_MS || standsLater(scene, end))))
    )
      continue;
    return {
      type: 'root',
      ...scene.located(start, until, until, samples.point(Math.max(0, samples.indexAt(start)))),
      isAccepted: hasWalked && isAccepted(scene, until, late[late.length - 1].to, walked / 2),
      rttMs: scene.rttAt(until),
      root: scene.clueOf(source),
      tiles: brief(hasWalked ? walked : pulls.reduce((total, { client, to }) => total + distance(client ?? to, to), 0)),
      proof,
    };
  }
  return undefined;
}

export function rootOffences(scene: Scene, excuses: Excuses): RootOffence[] {
  return scene.rules.roots.flatMap((root) => measureRoot(scene, excuses, root) ?? []);
}
