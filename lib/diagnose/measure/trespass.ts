/** Being where the rules allow nobody: off the map, or in a wall. */
import { emptyBox, extendBox } from '../../geometry/box';
import type { GridPoint } from '../../geometry/transforms';
import { isOnMap } from '../../map/geometry';
import { wallCrossing } from '../../map/wall-test';
import { findMismatch } from '../coordinates';
import { runsOf } from '../numbers';
import type { OffMapOffence, WallOffence } from '../symptoms';
import { pair } from '../words';
import { type Ledger, StepKind } from './budget';
import type { Excuses, Step } from './excuses';
import type { Scene } from './scene';
import { isAccepted } from './speed';
import { placeOf, type Samples } from './track';
import { isInTurmoil } from './turmoil';
import { shiftOfWalls } from './wall-contact';

const SAME_EXCURSION_MS = 5000;
const MAX_WALL_OFFENCES = 8;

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

export function stepAt(scene: Scene, index: number, timeMs: number): Step {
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
    if (isInTurmoil(scene, t)) continue;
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
  const mismatch = offences.length > 0 ? shiftOfWalls(scene) : undefined;
  return mismatch ? offences.map((offence) => ({ ...offence, mismatch })) : offences;
}
