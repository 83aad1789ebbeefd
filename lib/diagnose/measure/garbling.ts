/** Whether a run of corrections shows a coordinate bug, and how surely. */
import { type GridPoint, indexFromTile, tileFromGrid } from '../../geometry/transforms';
import { findMismatch, type Mismatch, type PositionPair, repacked, SWAPPED_AXES, widthMismatch } from '../coordinates';
import { shareOf } from '../numbers';
import type { Dispute, ErrorShape } from '../symptoms';
import { displacementsOf } from './excuses';
import { shiftMismatch, VERTEX_SHIFTS } from './leaps';
import type { Scene } from './scene';
import { pairOf, spread } from './shape';
import { type Correction, distance, expectedAt } from './track';

const EXACT_PAIR_TILES = 0.03;
const EXACT_OFFSET_TILES = 0.002;
const LANDING_MS = 500;
const MIN_ACROSS_TILES = 0.05;
const MIN_OFFSET_TILES = 0.2;
const MIN_WHOLE_STEPS = 6;
const MAX_WIDTH_SLACK_TILES = 5;
const HELD_MS = 5000;
const MIN_KINDS_OF_STEP = 4;
const MIN_LASTING_MS = 2000;
const MIN_MIRRORED = 5;
const MIN_SHEARED_STEPS = 2;
const MAX_UNPACKED_CLAIMS = 400;
const MAX_ROWS_TRIED = 6;

/** An anchor lies on a vertex or a corner of the tile's image, so its offset is whole half-tiles in world units. */
export function isAtVertex({ facts: { offsetCols, offsetRows } }: Mismatch): boolean {
  const isWhole = (value: number): boolean => Math.abs(value - Math.round(value)) < 0.02;
  return (
    isWhole(offsetCols + offsetRows) &&
    isWhole(offsetCols - offsetRows) &&
    Math.max(Math.abs(offsetCols), Math.abs(offsetRows)) < 1.02
  );
}

/** An offset along the player's way is what lag and speed give too, so it is firm only across it. */
export function weighed(
  scene: Scene,
  mismatch: Mismatch | undefined,
  shape: ErrorShape,
  run: readonly Correction[],
  isPlain: boolean,
): Dispute['mismatch'] {
  if (!mismatch) return undefined;
  if (mismatch === CUT_TO_TILES) return { ...mismatch, isFirm: true };
  const { aheadShare, behindShare, typicalTiles = 0 } = shape;
  // One error is corrected again and again until the first correction arrives, which looks constant too.
  const rttMs = scene.rttAt(run[0].t) ?? (mismatch.cause === 'anchor-offset' && !isAtVertex(mismatch) ? 2000 : 500);
  const isLasting = run[run.length - 1].t - run[0].t > rttMs + (isPlain ? 500 : 5000);
  const isAlong = Math.max(aheadShare, behindShare) > 0.9;
  if (mismatch.cause === 'rounding') return { ...mismatch, isFirm: isLasting && !isAlong && mismatch.matched >= 3 };
  if (mismatch.cause !== 'anchor-offset') return { ...mismatch, isFirm: true };
  // A client that is sent back to its own claims gets equally far each time, whatever it does.
  const isThroughout =
    !shape.isTakenBack && typicalTiles >= MIN_OFFSET_TILES && mismatch.matched >= Math.max(4, 0.9 * spread(run).length);
  const isFirm = !isAlong && (isLasting || run.length < mismatch.matched) && (isAtVertex(mismatch) || isThroughout);
  return isFirm || isAtVertex(mismatch) ? { ...mismatch, isFirm } : undefined;
}

const CUT_TO_TILES: Mismatch = {
  cause: 'rounding',
  description: 'the client began to send whole tiles, where the server judges exact positions',
  facts: {},
  matched: MIN_WHOLE_STEPS,
};

/**
 * A server that only validates has no position of its own to compare with, but the claims lose their fractions. They
 * then go by uneven steps, unlike those of a walk that happens to cover whole tiles.
 */
export function cutToTiles(scene: Scene, run: readonly Correction[]): Mismatch | undefined {
  const { claims } = scene.track;
  const isWhole = (claim: number): boolean =>
    Number.isInteger(claims.col(claim)) && Number.isInteger(claims.row(claim));
  const whole = run.filter(({ claim }) => claim >= 0 && isWhole(claim));
  if (scene.isStepping || whole.length < run.length / 3) return undefined;
  const { claim: middle, client, to: target } = whole[whole.length >> 1];
  let [from, to] = [middle, middle];
  while (from > 0 && isWhole(from - 1)) from--;
  while (to + 1 < claims.length && isWhole(to + 1)) to++;
  // A walk at a round speed lands on a whole tile now and then, and may be checked just there.
  if (to - from < 2) return undefined;
  const steps = new Set<string>();
  for (let claim = from + 1; claim <= to; claim++)
    steps.add(`${claims.col(claim) - claims.col(claim - 1)} ${claims.row(claim) - claims.row(claim - 1)}`);
  const isExact = (claim: number): boolean => claim >= 0 && claim < claims.length && !isWhole(claim);
  const hasFractions = [-1, 1].some((side) => [1, 2, 3].every((away) => isExact((side < 0 ? from : to) + side * away)));
  const isUneven = steps.size >= MIN_KINDS_OF_STEP && to - from >= MIN_WHOLE_STEPS;
  const [first, last] = [whole[0].t, whole[whole.length - 1].t];
  // The errors of the corrections under way pile up.
  const piledTiles = scene.reachTiles(Math.min(scene.rules.lenientAt(first), 20), scene.rttAt(first) ?? 400);
  const isHeldNextDoor = !!client && distance(client, target) < 1.5 + piledTiles && last - first >= HELD_MS;
  return hasFractions && (isUneven || isHeldNextDoor) ? CUT_TO_TILES : undefined;
}

/**
 * An error that is an anchor's offset to the third decimal is no chance even in one place, where the position is no
 * round number. A whole tile along the player's way is, since it may be a quarter of a second's walk.
 */
export function exactVertexOffset(scene: Scene, run: readonly Correction[]): Mismatch | undefined {
  const { claims } = scene.track;
  const isRound = (value: number): boolean => Math.abs(value * 20 - Math.round(value * 20)) < 1e-6;
  function isAcross(shift: GridPoint, claim: number): boolean {
    while (claim > 0 && distance(claims.point(claim - 1), claims.point(claim)) === 0) claim--;
    if (claim < 1) return false;
    const [cols, rows] = [claims.col(claim) - claims.col(claim - 1), claims.row(claim) - claims.row(claim - 1)];
    return Math.abs(cols * shift.row - rows * shift.col) > MIN_ACROSS_TILES;
  }
  function isOffBy(shift: GridPoint, claim: number, pair: PositionPair | undefined): boolean {
    if (!pair || isRound(pair.server.col) || isRound(pair.server.row)) return false;
    const isExact =
      distance(pair.client, { col: pair.server.col + shift.col, row: pair.server.row + shift.row }) <
      EXACT_OFFSET_TILES;
    return isExact && (shift.col * shift.row !== 0 || isAcross(shift, claim));
  }
  const [corrections, { t: start }] = [spread(run), run[0]];
  // The end of a push is a place that both sides know.
  const landings = displacementsOf(scene).flatMap(({ effect, to, durationMs }) => {
    const until = (scene.ackOf(effect) ?? effect.t + (scene.rttAt(start) ?? LANDING_MS)) + durationMs + LANDING_MS;
    if (start < effect.t || start > until + scene.pulse.longMs) return [];
    const first = claims.indexAt(effect.t) + 1;
    return Array.from({ length: claims.indexAt(until) - first + 1 }, (_, place) => ({
      claim: first + place,
      server: to,
    }));
  });
  for (const shift of VERTEX_SHIFTS) {
    const matched = corrections.filter((one) => isOffBy(shift, one.claim, pairOf(scene, one))).length;
    const hasLanded = landings.some(({ claim, server }) =>
      isOffBy(shift, claim, { client: claims.point(claim), server }),
    );
    if (matched >= corrections.length / 3 || hasLanded)
      return { ...shiftMismatch(scene, shift, start), matched: Math.max(1, matched) };
  }
  return undefined;
}

export function mismatchOf(scene: Scene, run: readonly Correction[], isPlain: boolean): Mismatch | undefined {
  const { claims, corrections } = scene.track;
  const [first, last] = [run[0], run[run.length - 1]];
  const pairsOf = (of: readonly Correction[]): PositionPair[] =>
    spread(of).flatMap((correction) => pairOf(scene, correction) ?? []);
  const agreeing: PositionPair[] = [];
  for (let claim = Math.max(0, first.claim); claim <= last.claim && agreeing.length < 3; claim++) {
    const server = expectedAt(claims, claim);
    if (server && distance(server, claims.point(claim)) === 0) agreeing.push({ client: server, server });
  }
  const geometry = scene.geometryAt(first.t);
  const exact = findMismatch([...pairsOf(run), ...agreeing], geometry, EXACT_PAIR_TILES);
  // A stall or a teleport leaves errors of any size, some of which fit a mapping roughly.
  if (exact || !isPlain) return exact;
  const wider =
    run.length < 4 && corrections.length > run.length && findMismatch(pairsOf(corrections), geometry, EXACT_PAIR_TILES);
  if (wider && wider.matched === pairsOf(corrections).length) return wider;

  // A bug comes back at the next claim, where a jump that happens to fit roughly does not.
  if (run.length < 3) return undefined;
  // A server that only validates sends the player back to the last claim it took, which is a few steps old.
  const speed = Math.min(scene.rules.lenientAt(first.t), 20);
  const slackTiles = scene.reachTiles(speed, (scene.rttAt(first.t) ?? 200) + 2 * scene.pulse.longMs);
  const isHeld = run.length >= 5 && last.t - first.t >= HELD_MS && distance(first.to, last.to) < 0.01;
  const far = pairsOf(run).filter(({ client, server }) => distance(client, server) > slackTiles);
  const loose =
    (far.length >= 3 && findMismatch(far, geometry, slackTiles, { minShare: 0.6, isOnePlaceEnough: isHeld })) ||
    findMismatch(pairsOf(run), geometry, slackTiles, { minShare: run.length > 10 ? 0.5 : 1 });
  // With this much slack an offset fits by chance unless it is at a vertex, and a width unless the player is held.
  const isChance =
    loose?.cause === 'anchor-offset'
      ? !isAtVertex(loose)
      : loose?.cause === 'index-width' &&
        (far.length < 3 || (!isHeld && (loose.matched < 10 || slackTiles > MAX_WIDTH_SLACK_TILES)));
  return isChance ? undefined : loose;
}

/**
 * Some width fits any one jump roughly. The right one also makes a walk of the claims: of the step that left the
 * last accepted one, or of those that leap sideways at each new row.
 */
function widthThatWalks(
  scene: Scene,
  run: readonly Correction[],
  far: PositionPair[],
  slackTiles: number,
): Mismatch | undefined {
  const { pulse, rules } = scene;
  const { samples } = pulse;
  const [first, last] = [run[0], run[run.length - 1]];
  const { indexWidth } = scene.geometryAt(first.t);
  if (!indexWidth || !pulse.isClaimed || first.claim < 0) return undefined;
  const reachOf = (claim: number): number =>
    1.1 *
    scene.reachTiles(
      Math.min(rules.lenientAt(samples.t(claim)), 20),
      pulse.clocks.length > 0 ? pulse.turnMs(claim) : pulse.longMs,
    );
  const rows = Math.min(MAX_ROWS_TRIED, Math.ceil(slackTiles));
  const widths = spread(far, 3).flatMap(({ client, server }) =>
    Array.from({ length: 2 * rows + 1 }, (_, place) =>
      Math.round(
        (indexFromTile(tileFromGrid(client), indexWidth) - server.col) / (Math.round(server.row) + place - rows),
      ),
    ),
  );
  for (const width of new Set(widths)) {
    if (!(width > 1 && width < Infinity) || width === indexWidth) continue;
    const meant = (point: GridPoint): GridPoint => repacked(point, indexWidth, width);
    const share = shareOf(far, ({ client, server }) => distance(meant(client), server) <= slackTiles);
    if (share < 0.6) continue;
    let sheared = 0;
    for (let claim = first.claim + 1; claim <= Math.min(last.claim, first.claim + MAX_UNPACKED_CLAIMS); claim++) {
      const [from, to, reachTiles] = [samples.point(claim - 1), samples.point(claim), reachOf(claim)];
      if (distance(from, to) > 1.3 * reachTiles && distance(meant(from), meant(to)) <= reachTiles) sheared++;
    }
    const isOnsetWalked =
      first.claim > 0 && distance(meant(samples.point(first.claim)), first.to) <= Math.min(reachOf(first.claim), 1.5);
    if (sheared >= MIN_SHEARED_STEPS || isOnsetWalked)
      return { ...widthMismatch(width, indexWidth), matched: Math.round(share * far.length) };
  }
  return undefined;
}

/** Near the diagonal a swap is hardly more than a step. But then each claim, mirrored, is one walk from its target. */
function swapThatWalks(scene: Scene, run: readonly Correction[], rttMs: number): Mismatch | undefined {
  const walkTiles = 1.06 * scene.reachTiles(scene.rules.walkingLimitAt(run[0].t), scene.pulse.longMs + rttMs);
  const pairs = spread(run).flatMap((correction) => pairOf(scene, correction) ?? []);
  const far = pairs.filter(({ client, server }) => distance(client, server) > 1.2 * walkTiles);
  const { residual, ...swap } = SWAPPED_AXES;
  const matched = far.filter((pair) => residual(pair) <= walkTiles).length;
  return matched >= Math.max(MIN_MIRRORED, 0.5 * pairs.length, 0.8 * far.length) ? { ...swap, matched } : undefined;
}

/** A mapping that holds for seconds, through every correction and whatever effects or stalls fall among them. */
export function lastingMismatch(scene: Scene, run: readonly Correction[]): Mismatch | undefined {
  const [first, last] = [run[0], run[run.length - 1]];
  const rttMs = scene.rttAt(first.t) ?? 400;
  if (run.length < 4 || last.t - first.t < MIN_LASTING_MS + rttMs) return undefined;
  const slackTiles = scene.reachTiles(
    Math.min(scene.rules.lenientAt(first.t, last.t), 20),
    2 * (rttMs + scene.pulse.longMs),
  );
  const pairs = spread(run).flatMap((correction) => pairOf(scene, correction) ?? []);
  const far = pairs.filter(({ client, server }) => distance(client, server) > slackTiles);
  if (far.length < Math.max(4, 0.7 * pairs.length)) return swapThatWalks(scene, run, scene.rttAt(first.t) ?? 0);
  const swap = findMismatch(far, scene.geometryAt(first.t), slackTiles);
  return swap?.cause.startsWith('swapped')
    ? swap
    : (swapThatWalks(scene, run, rttMs) ?? widthThatWalks(scene, run, far, slackTiles));
}
