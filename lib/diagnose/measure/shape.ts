/** The size, direction and growth of the errors in a run of corrections. */
import type { GridPoint } from '../../geometry/transforms';
import { Field } from '../../wire/rows';
import { isWhole, type PositionPair } from '../coordinates';
import { brief, briefIfFinite, median, quantile, shareOf, sum } from '../numbers';
import type { ErrorShape } from '../symptoms';
import { isWholeTiled } from './budget';
import { Excuses, type Step } from './excuses';
import { clientSpeedAt } from './in-flight';
import { usualGapMs } from './pulse';
import type { Scene } from './scene';
import { scaleOfPath, slipsMs } from './strides';
import { tetheredRatio } from './tether';
import { type Correction, distance, expectedAt, isBackToClaim, spansGap } from './track';

const MAX_MEASURED = 40;
const MAX_KEPT = 8;
const STRIDE_LOOK_BACK_MS = 4000;
const MIN_STRIDES = 4;
const HEADING_MS = 1500;
const ALONG_COSINE = 0.7;
const SERVER_SPAN_MS = 400;
const QUANTA_TILES = [1 / 2, 1 / 4, 1 / 5, 1 / 8, 1 / 10, 1 / 16, 1 / 20, 1 / 32, 1 / 64, 1 / 100];

export function spread<Item>(items: readonly Item[], count = MAX_MEASURED): Item[] {
  return items.length <= count
    ? [...items]
    : Array.from({ length: count }, (_, place) => items[Math.floor((place * items.length) / count)]);
}

/** `to` may be of a later frame than the claim, so `expected` is the better match. */
export function pairOf({ track }: Scene, { client, to, claim }: Correction): PositionPair | undefined {
  const expected =
    client && claim >= 0 && distance(client, track.claims.point(claim)) < 0.01
      ? expectedAt(track.claims, claim)
      : undefined;
  const server = client && expected && distance(client, expected) > 0 ? expected : to;
  return client && Number.isFinite(distance(client, server)) ? { client, server } : undefined;
}

/** The server's position for a claim's own frame, where the recording has it. */
export function counterpartOf({ track: { claims, positions } }: Scene, claim: number): GridPoint | undefined {
  const expected = expectedAt(claims, claim);
  if (expected || claim < 0) return expected;
  const frame = claims.get(claim, Field.ClientFrame);
  const at = positions.indexAt(claims.t(claim));
  for (let index = Math.min(at + 5, positions.length - 1); index >= 0 && index > at - 40 && frame >= 0; index--) {
    if (positions.get(index, Field.Frame) === frame) return positions.point(index);
  }
  return at >= 0 && positions.t(at) === claims.t(claim) ? positions.point(at) : undefined;
}

/** The directions in which the player had lately been going. The client's own steps may include a pull-back. */
function headingsAt({ track: { claims, positions } }: Scene, { t, claim }: Correction): GridPoint[] {
  const between = (from?: GridPoint, to?: GridPoint): GridPoint[] =>
    from && to && distance(from, to) > 1e-6 ? [{ col: to.col - from.col, row: to.row - from.row }] : [];
  const ofExpected = between(expectedAt(claims, claim - 1), expectedAt(claims, claim));
  if (ofExpected.length > 0) return ofExpected;
  const ofClient = claim > 0 ? between(claims.point(claim - 1), claims.point(claim)) : [];
  for (let at = positions.indexBefore(t); at > 0 && positions.t(at) > t - HEADING_MS; at--) {
    const ofServer = between(positions.point(at - 1), positions.point(at));
    if (ofServer.length > 0) return [...ofServer, ...ofClient];
  }
  return ofClient;
}

/** Speeds over spans of the server's own track, or without one of the corrections' targets. */
function serverSpeed(scene: Scene, corrections: readonly Correction[]): number {
  const { positions } = scene.track;
  const [start, end] = [corrections[0].t, corrections[corrections.length - 1].t];
  const points = corrections.map(({ t, to }) => ({ t, ...to }));
  const [first, last] = [Math.max(0, positions.indexAt(start - 1000)), positions.indexAt(end)];
  const track =
    last - first > 2
      ? Array.from({ length: last - first + 1 }, (_, place) => ({
          t: positions.t(first + place),
          ...positions.point(first + place),
        }))
      : points;
  const speeds: number[] = [];
  let [length, from] = [0, 0];
  const spanMs = Math.max(SERVER_SPAN_MS, 5 * scene.pulse.usualMs);
  for (let to = 1; to < track.length; to++) {
    length += scene.length(track[to].col - track[to - 1].col, track[to].row - track[to - 1].row);
    if (track[to].t - track[from].t < Math.min(spanMs, 2000)) continue;
    speeds.push((length * 1000) / (track[to].t - track[from].t));
    [length, from] = [0, to];
  }
  return quantile(speeds, 0.7);
}

export function quantumOf(pairs: PositionPair[]): number | undefined {
  const isRounded = (rounded: GridPoint, exact: GridPoint, quantum: number): boolean =>
    (['col', 'row'] as const).every((axis) => {
      const steps = rounded[axis] / quantum;
      return Math.abs(steps - Math.round(steps)) < 1e-6 && Math.abs(rounded[axis] - exact[axis]) < quantum * 0.999;
    });
  const fits = (quantum: number): boolean =>
    pairs.every(({ client, server }) => isRounded(client, server, quantum) || isRounded(server, client, quantum));
  const sizes = new Set(pairs.map(({ client, server }) => distance(client, server).toFixed(4)));
  return sizes.size >= 4 ? QUANTA_TILES.findLast(fits) : undefined;
}

/** A lead must come from somewhere: a step that is too long, and that no correction explains. */
function hasLongStep(scene: Scene, start: number, end: number): boolean {
  const { pulse, rules, track } = scene;
  const { samples } = pulse;
  const [first, last] = [Math.max(1, samples.indexAt(start - 2000)), samples.indexAt(end)];
  if (!pulse.isClaimed) {
    // The positions that the server accepted are still the client's strides, however many it refused between.
    const strides = (from: number, to: number): number[] =>
      Array.from({ length: Math.max(0, to - from) }, (_, place) => scene.stepLength(from + place));
    const others = strides(1, first);
    const usualMs = Math.max(1.5 * usualGapMs(track.positions), pulse.usualMs);
    const usual = others.length >= 5 ? median(others) : (rules.lenientAt(start, end) * usualMs) / 1000;
    return median(strides(samples.indexAt(start) + 1, last + 1)) > 1.3 * usual;
  }
  const excuses = new Excuses(scene);
  // After a stall, corrections and replays may feed each other for long, so only how the run began counts then.
  const isCalm = !scene.silences.some(
    (silence) => silence.isStall && silence.start < end && silence.end > start - scene.thresholds.longestStallMs,
  );
  for (let index = first; index <= (isCalm ? last : samples.indexAt(start)); index++) {
    const [from, to] = [samples.t(index - 1), samples.t(index)];
    const timeMs = pulse.clocks.length > 0 ? pulse.turnMs(index) : Math.max(to - from, pulse.usualMs);
    const limit = rules.lenientAt(from, to);
    const step = {
      from: samples.point(index - 1),
      to: samples.point(index),
      start: from,
      end: to,
      reachTiles: scene.reachTiles(limit, timeMs),
    };
    const roundedBy = scene.length(1, 1) * (!scene.isStepping && isWhole(step.to) ? 1 : scene.roundingTiles);
    if ((scene.stepLength(index) - roundedBy) * 1000 > 1.04 * limit * timeMs && !excuses.explains(step)) return true;
  }
  // A client that is fast from its first claim has no step before it but the one from where it began.
  const spawn = track.positions.length > 0 && first === 1 ? track.positions.point(0) : undefined;
  const { col, row } = samples.point(0);
  return (
    !!spawn &&
    scene.length(col - spawn.col, row - spawn.row) * 1000 >
      1.04 * rules.lenientAt(start) * Math.max(samples.t(0) - track.positions.t(0), pulse.usualMs)
  );
}

/** Steps that obey a correction say nothing of the client's speed, and without its clock a stride is given a long gap. */
function strideRatio(scene: Scene, start: number, end: number): number | undefined {
  const { pulse, rules } = scene;
  const { samples, clocks, longMs } = pulse;
  if (!pulse.isClaimed || isWholeTiled(scene)) return undefined;
  const excuses = new Excuses(scene);
  const first = Math.max(1, samples.indexAt(start - Math.max(STRIDE_LOOK_BACK_MS, MIN_STRIDES * pulse.usualMs)) + 1);
  const indexes = Array.from({ length: Math.max(0, samples.indexAt(end) - first + 1) }, (_, place) => first + place);
  const isOnTarget = ({ to: point, end: t }: Step): boolean =>
    scene.track.corrections.some((correction) => correction.t < t && distance(correction.to, point) < 0.01);
  const least = 1 + scene.thresholds.speedToleranceShare;
  const steps = spread(indexes, 2 * MAX_MEASURED).flatMap((index) => {
    const [from, to] = [samples.t(index - 1), samples.t(index)];
    const limit = rules.lenientAt(from, to);
    const timeMs = clocks.length > 0 ? pulse.turnMs(index) : Math.max(to - from, longMs);
    const costMs = (scene.walkedLength(index) * 1000) / limit;
    const step = {
      from: samples.point(index - 1),
      to: samples.point(index),
      start: from,
      end: to,
      reachTiles: scene.reachTiles(limit, timeMs),
    };
    const isPulled = (costMs > 2 * timeMs || excuses.isUnsettled(to) || isOnTarget(step)) && excuses.explains(step);
    // A step between whole tiles may be long by rounding. One that is not long still speaks for the player.
    const isRoundedUp = isWhole(step.from) && isWhole(step.to) && costMs > least * timeMs;
    return costMs > 0 && !isPulled && !isRoundedUp && !spansGap(scene.track.gaps, from, to)
      ? { ratio: costMs / timeMs, costMs, gapMs: to - from }
      : [];
  });
  const ratios = steps.map(({ ratio }) => ratio);
  const long = steps.filter(({ ratio }) => ratio > least);
  const isFast = sum(long.map(({ costMs }) => costMs)) > (1 + (least - 1) / 2) * sum(long.map(({ gapMs }) => gapMs));
  const isSteady =
    long.length >= Math.max(MIN_STRIDES, 0.6 * steps.length) && quantile(ratios, 0.85) < 1.3 * median(ratios);
  const hasLasted = sum(long.map(({ gapMs }) => gapMs)) * (indexes.length / steps.length) >= STRIDE_LOOK_BACK_MS / 2;
  return isFast && isSteady && hasLasted ? brief(median(long.map(({ ratio }) => ratio))) : undefined;
}

function measureError(
  scene: Scene,
  correction: Correction,
  { client, server }: PositionPair,
): { tiles: number; ms: number; cosine: number; extraMs: number; growth: number; before: number } {
  const { pulse, rules, track } = scene;
  const { t, claim } = correction;
  const [cols, rows] = [client.col - server.col, client.row - server.row];
  const tiles = Math.hypot(cols, rows);
  const limit = rules.walkingLimitAt(t);
  const speed = Number.isFinite(limit) ? limit : clientSpeedAt(scene, claim - 1);
  const ms = (scene.length(cols, rows) * 1000) / speed;
  const cosines = headingsAt(scene, correction).map(
    ({ col, row }) => (col * cols + row * rows) / Math.hypot(col, row) / tiles,
  );
  // Where `pos` only follows the claims, it is no counterpart, and does not match the correction either.
  const own = counterpartOf(scene, claim);
  const previous = own && distance(own, server) < 0.2 * tiles ? counterpartOf(scene, claim - 1) : undefined;
  const hasStep = pulse.isClaimed && claim > 0;
  const since = Math.max(
    track.corrections.findLast((other) => other.t < t)?.t ?? (pulse.samples.length > 0 ? pulse.samples.t(0) : t),
    scene.effects.findLast(
      (effect) =>
        effect.t < t &&
        effect.kind === 'speed' &&
        effect.speed !== track.join?.speed &&
        rules.spanAt(t).source === effect,
    )?.t ?? -Infinity,
  );
  return {
    tiles,
    ms,
    cosine: cosines.find((cosine) => Math.abs(cosine) > ALONG_COSINE) ?? cosines[0] ?? NaN,
    extraMs: hasStep ? (scene.stepLength(claim) * 1000) / speed - pulse.turnMs(claim) : NaN,
    growth: ms / Math.max(t - since, (scene.rttAt(t) ?? 0) + (hasStep ? pulse.turnMs(claim) : pulse.usualMs)),
    before: previous ? distance(track.claims.point(claim - 1), previous) / tiles : NaN,
  };
}

export function shapeOf(scene: Scene, corrections: readonly Correction[]): ErrorShape {
  const { claims } = scene.track;
  const measured = spread(corrections).flatMap((correction) => {
    const pair = pairOf(scene, correction);
    return pair && distance(pair.client, pair.server) > 0 ? { pair, ...measureError(scene, correction, pair) } : [];
  });
  const [start, end] = [corrections[0].t, corrections[corrections.length - 1].t];
  const directed = measured.filter(({ cosine }) => !Number.isNaN(cosine));
  const kept = (values: number[]): number[] => spread(values.filter(Number.isFinite), MAX_KEPT).map(brief);
  const before = median(measured.map((error) => error.before));
  const claimCount = claims.indexAt(end + 1000) - claims.indexAt(start - 1000);
  return {
    typicalTiles: briefIfFinite(median(measured.map(({ tiles }) => tiles))),
    errorsMs: kept(measured.map(({ ms }) => ms)),
    extrasMs: kept(measured.map(({ extraMs }) => extraMs)),
    aheadShare: brief(shareOf(directed, ({ cosine }) => cosine > ALONG_COSINE)),
    behindShare: brief(shareOf(directed, ({ cosine }) => cosine < -ALONG_COSINE)),
    growth: briefIfFinite(median(measured.map(({ growth }) => growth))),
    isGradual: Number.isNaN(before) ? undefined : before > 0.5,
    hasGrown: measured.length > 1 && measured[measured.length - 1].tiles > 1.02 * measured[0].tiles,
    correctedShare: brief(Math.min(1, corrections.length / Math.max(1, claimCount))),
    quantumTiles: quantumOf(measured.map(({ pair }) => pair)),
    clientSpeed: briefIfFinite(median(spread(corrections).map(({ claim }) => clientSpeedAt(scene, claim)))),
    serverSpeed: briefIfFinite(serverSpeed(scene, corrections)),
    hasLongStep: hasLongStep(scene, start, end),
    strideRatio:
      strideRatio(scene, start, end) ??
      scaleOfPath(scene, new Excuses(scene), corrections.slice(0, 4 * MAX_MEASURED)) ??
      tetheredRatio(scene, new Excuses(scene), spread(corrections)),
    slipsMs: kept(slipsMs(scene, corrections.slice(0, 4 * MAX_MEASURED))),
    isTakenBack: shareOf(spread(corrections, MAX_KEPT), (one) => isBackToClaim(scene.track, one)) > 0.9,
    isStuck: corrections.length >= 3 && corrections.every(({ to }) => distance(to, corrections[0].to) < 0.01),
  };
}
