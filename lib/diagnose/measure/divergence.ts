/**
 * Lasting disagreement that nothing corrects. Under latency a client is where the server was a moment ago, or will
 * be, so a position counts as different only when it lies off the server's whole recent path.
 */
import type { GridPoint } from '../../geometry/transforms';
import type { SeenEvent } from '../../model/events';
import type { Rows } from '../../wire/rows';
import { findMismatch, type Mismatch } from '../coordinates';
import { best, brief, median, runsOf } from '../numbers';
import type { Dispute } from '../symptoms';
import { duration, tiles } from '../words';
import type { Note } from '../world';
import { disputesOfRun } from './disputes';
import type { Excuses } from './excuses';
import { ruleChanges } from './in-flight';
import type { Scene } from './scene';
import { counterpartOf, spread } from './shape';
import { type Correction, distance, expectedAt, placeOf, type Samples, spansGap, type Track, trackOf } from './track';

const LAG_MS = 1500;
const STALE_MS = 5000;
const MAX_TARGETS = 32;
const SEEN_GAP_MS = 10_000;
const TRIED_LAGS_MS = [0, 25, 50, 75, 100, 150, 200, 300, 500, -50, -100, -200];

interface Path {
  positions: Samples;
  isStepping: boolean;
  /** The tiles that a millisecond covers at most; 0 where that is not known. */
  tilesPerMs: number;
}

/** Between sparse samples, a player who had time to spare may have left the straight line by this much. */
function distanceToLeg({ positions, isStepping, tilesPerMs }: Path, leg: number, col: number, row: number): number {
  const fromCol = positions.col(leg - 1);
  const fromRow = positions.row(leg - 1);
  const cols = positions.col(leg) - fromCol;
  const rows = positions.row(leg) - fromRow;
  const squared = cols * cols + rows * rows;
  const share =
    squared === 0 ? 0 : Math.max(0, Math.min(1, ((col - fromCol) * cols + (row - fromRow) * rows) / squared));
  const [offCols, offRows] = [col - fromCol - share * cols, row - fromRow - share * rows];
  const reach = tilesPerMs * (positions.t(leg) - positions.t(leg - 1));
  const detour = isStepping
    ? 1
    : squared === 0
      ? 0
      : Math.sqrt(Math.max(0, (reach || 1.5 * Math.sqrt(squared)) ** 2 - squared)) / 2;
  return Math.sqrt(offCols * offCols + offRows * offRows) - Math.min(detour, 1 + Math.sqrt(squared));
}

/** False too where the recording has no word of the server's position then. `at` is the last position by `t`. */
function isOffPath(
  path: Path,
  at: number,
  point: GridPoint,
  t: number,
  lagMs: number,
  toleranceTiles: number,
): boolean {
  const { positions, isStepping } = path;
  if (at < 0 || distance(positions.point(at), point) <= toleranceTiles + (isStepping ? 1 : 0)) return false;
  const nextT = at + 1 < positions.length ? positions.t(at + 1) : positions.t(at) === t ? t : Infinity;
  if (!isStepping && nextT - positions.t(at) > STALE_MS) return false;
  for (let leg = Math.min(at + 1, positions.length - 1); leg > 0 && positions.t(leg) >= t - lagMs; leg--) {
    if (distanceToLeg(path, leg, point.col, point.row) <= toleranceTiles) return false;
  }
  for (let leg = at + 2; leg < positions.length && positions.t(leg - 1) <= t + lagMs; leg++) {
    if (distanceToLeg(path, leg, point.col, point.row) <= toleranceTiles) return false;
  }
  return true;
}

function positionAt({ positions, isStepping }: Path, t: number): GridPoint {
  const at = Math.max(0, positions.indexAt(t));
  if (isStepping || at + 1 >= positions.length || positions.t(at) >= t) return positions.point(at);
  const share = (t - positions.t(at)) / (positions.t(at + 1) - positions.t(at));
  const [from, to] = [positions.point(at), positions.point(at + 1)];
  return { col: from.col + share * (to.col - from.col), row: from.row + share * (to.row - from.row) };
}

/** The lag between the two sides is not known, so several are tried. */
function mismatchWithLag(scene: Scene, path: Path, shown: (GridPoint & { t: number })[]): Mismatch | undefined {
  const geometry = scene.geometryAt(shown[0].t);
  for (const toleranceTiles of [0.03, 2]) {
    for (const lagMs of TRIED_LAGS_MS) {
      const pairs = spread(shown, 20).map((client) => ({ client, server: positionAt(path, client.t - lagMs) }));
      const mismatch = findMismatch(pairs, geometry, toleranceTiles);
      if (mismatch) return mismatch;
    }
  }
  return undefined;
}

export function divergences(scene: Scene, excuses: Excuses): Dispute[] {
  const { track, thresholds, pulse, silences } = scene;
  const { claims, positions, gaps } = track;
  const limit = scene.rules.lenientAt(scene.window.start, scene.window.end);
  const path = {
    positions,
    isStepping: scene.isStepping,
    tilesPerMs: Number.isFinite(limit) ? scene.reachTiles(limit, 1) : 0,
  };
  const lagMs = LAG_MS + (scene.rttAt(scene.window.end) ?? 0);
  const off: Correction[] = [];
  let changes: ReturnType<typeof ruleChanges> | undefined;
  for (let claim = 0, at = -1; claim < claims.length; claim++) {
    const t = claims.t(claim);
    while (at + 1 < positions.length && positions.t(at + 1) <= t) at++;
    const client = claims.point(claim);
    const expected = expectedAt(claims, claim);
    const isOff = expected
      ? distance(client, expected) > thresholds.divergenceTiles
      : isOffPath(path, at, client, t, lagMs, thresholds.divergenceTiles);
    if (!isOff || spansGap(gaps, t - lagMs, t + lagMs)) continue;
    changes ??= ruleChanges(scene);
    if (changes.some(({ clue, surelyUntil, echoMs }) => clue.t <= t && t <= surelyUntil + echoMs)) continue;
    if (silences.some(({ isStall, start, settledAt }) => isStall && start < t && t <= settledAt)) continue;
    if (!expected && excuses.isCarried(t, t) && limit === Infinity) continue;
    off.push({ t, client, to: expected ?? positionAt(path, t), hasFrom: true, claim });
  }

  const belongs = (last: Correction, next: Correction): boolean =>
    next.claim === last.claim + 1 ? next.t - last.t <= 2 * STALE_MS : next.t - last.t <= thresholds.divergenceMs / 2;
  return runsOf(off, belongs).flatMap((run) => {
    const [first, last] = [run[0], run[run.length - 1]];
    const isLasting =
      last.t - first.t >= thresholds.divergenceMs && run.length >= Math.max(3, 0.3 * (last.claim - first.claim));
    if (!isLasting || !pulse.isClaimed || track.corrections.some(({ t }) => t >= first.t && t <= last.t)) return [];
    const pairs = spread(run).flatMap(({ client, claim }) => {
      const server = counterpartOf(scene, claim);
      return client && server ? { client, server } : [];
    });
    const mismatch = expectedAt(claims, first.claim)
      ? undefined
      : (findMismatch(pairs, scene.geometryAt(first.t), 0.03) ??
        mismatchWithLag(
          scene,
          path,
          run.map(({ t, claim }) => ({ t, ...claims.point(claim) })),
        ));
    const change = changes?.findLast(({ clue, possiblyUntil }) => clue.t <= first.t && last.t <= possiblyUntil);
    return disputesOfRun(
      scene,
      run.map((correction) => ({ correction, change })),
      false,
      mismatch,
    );
  });
}

function seenNotes(scene: Scene, target: string, sightings: SeenEvent[], { positions, gaps, events }: Track): Note[] {
  const { thresholds, silences } = scene;
  const join = events.find((event) => event.type === 'join');
  const leftAt = events.find(({ type }) => type === 'leave')?.t ?? Infinity;
  const path = { positions, isStepping: join?.motion === 'steps', tilesPerMs: 0 };
  const shown = sightings.map(({ t, col, row }) => {
    const point = { col: Number(col), row: Number(row) };
    const lagMs = LAG_MS + (scene.rttAt(t) ?? 0);
    const isKnown =
      t < leftAt &&
      !spansGap(gaps, t - lagMs, t + lagMs) &&
      !silences.some(({ isStall, start, settledAt }) => isStall && start < t && t <= settledAt);
    return {
      t,
      ...point,
      isOff:
        isKnown && !!placeOf(point) && isOffPath(path, positions.indexAt(t), point, t, lagMs, thresholds.seenTiles),
    };
  });
  return runsOf(shown, (last, next) => last.isOff === next.isOff && next.t - last.t <= SEEN_GAP_MS).flatMap((run) => {
    const [start, end] = [run[0].t, run[run.length - 1].t];
    if (!run[0].isOff || end - start < thresholds.divergenceMs || !scene.overlapsWindow({ start, end })) return [];
    const gapOf = (sighting: (typeof run)[number]): number => distance(sighting, positionAt(path, sighting.t));
    const gapTiles = brief(median(run.map(gapOf)));
    const found = mismatchWithLag(scene, path, run);
    const mismatch = found?.cause === 'anchor-offset' && found.matched < 4 ? undefined : found;
    const shownAt = `This client showed ${join?.name ?? target} ${tiles(gapTiles)} from where the server had them, for ${duration(end - start)}`;
    return {
      kind: 'divergence',
      key: `seen ${target}`,
      start,
      end,
      peak: best(run, gapOf).t,
      place: placeOf(run[0]),
      cause: mismatch?.cause ?? 'unknown',
      summary: mismatch ? `${shownAt}: ${mismatch.description}.` : `${shownAt}, which is more than lag explains.`,
      strength: mismatch ? 0.8 : 0.3,
      evidence: {
        marks: [{ start, end, label: `Shows ${target} in the wrong place` }],
        facts: { target, gapTiles, ...mismatch?.facts },
        ...(!mismatch && { missingFields: ['seen.data'] }),
      },
    } satisfies Note;
  });
}

/** Where this client shows others, against where the server has them. */
export async function seenDivergences(scene: Scene, rowsOf: (session: string) => Promise<Rows>): Promise<Note[]> {
  const byTarget = new Map<string, SeenEvent[]>();
  for (const event of scene.track.events) {
    if (event.type !== 'seen') continue;
    if (!byTarget.has(event.target) && byTarget.size < MAX_TARGETS) byTarget.set(event.target, []);
    byTarget.get(event.target)?.push(event);
  }
  const notes: Note[] = [];
  for (const [target, sightings] of byTarget) {
    const [start, end] = [sightings[0].t, sightings[sightings.length - 1].t];
    if (end - start < scene.thresholds.divergenceMs || !scene.overlapsWindow({ start, end })) continue;
    notes.push(...seenNotes(scene, target, sightings, trackOf(await rowsOf(target), null, scene.track.gaps)));
  }
  return notes;
}
