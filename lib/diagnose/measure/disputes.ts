/** Cuts corrections into runs, and gathers for each the clues that stage two will weigh. */
import { Field } from '../../wire/rows';
import { findMismatch, type Mismatch, type PositionPair } from '../coordinates';
import { best, brief, briefIfFinite, runsOf } from '../numbers';
import type { Dispute, ErrorShape, Silence } from '../symptoms';
import { clockTrend, frameReset, framesAheadAt } from './clocks';
import { Excuses } from './excuses';
import { crossedChanges, effectInForce, type RuleChange } from './in-flight';
import { usualGapMs } from './pulse';
import type { Scene } from './scene';
import { expectedAt, pairOf, shapeOf, spread } from './shape';
import type { MeasuredSilence } from './silences';
import { type Correction, distance, spansGap } from './track';
import { wallBumpedInto } from './trespass';

const RUN_GAP_MS = 3000;
const EXACT_PAIR_TILES = 0.03;
const MIN_OFFSET_TILES = 0.2;
const MIN_WHOLE_STEPS = 6;
const MAX_WIDTH_SLACK_TILES = 5;
const HELD_MS = 5000;
const JITTER_LOOK_BACK_MS = 2000;
const FRAME_RATE_MS = 5000;

interface Labelled {
  correction: Correction;
  stall?: MeasuredSilence;
  change?: RuleChange;
}

function silenceClue({ isStall, caughtUpAt, settledAt, ...silence }: MeasuredSilence): Silence {
  return silence;
}

function longestSilence({ silences, pulse }: Scene, t: number, isStall: boolean): MeasuredSilence | undefined {
  const near = silences.filter(
    (silence) => silence.isStall === isStall && silence.start + pulse.usualMs < t && t <= silence.settledAt,
  );
  return near.length > 0 ? best(near, ({ start, end }) => end - start) : undefined;
}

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
function weighed(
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
  const isLasting = run[run.length - 1].t - run[0].t > (scene.rttAt(run[0].t) ?? 500) + (isPlain ? 500 : 5000);
  const isAlong = Math.max(aheadShare, behindShare) > 0.9;
  if (mismatch.cause === 'rounding') return { ...mismatch, isFirm: isLasting && !isAlong && mismatch.matched >= 3 };
  if (mismatch.cause !== 'anchor-offset') return { ...mismatch, isFirm: true };
  const isThroughout = typicalTiles >= MIN_OFFSET_TILES && mismatch.matched >= Math.max(4, 0.9 * spread(run).length);
  const isFirm = !isAlong && (isLasting || run.length < mismatch.matched) && (isAtVertex(mismatch) || isThroughout);
  return isFirm || isAtVertex(mismatch) ? { ...mismatch, isFirm } : undefined;
}

const CUT_TO_TILES: Mismatch = {
  cause: 'rounding',
  description: 'the client began to send whole tiles, where the server judges exact positions',
  facts: {},
  matched: MIN_WHOLE_STEPS,
};

/** A server that only validates has no position of its own to compare with, but the claims lose their fractions. */
function isCutToTiles({ track: { claims }, isStepping }: Scene, first: number, last: number): boolean {
  const isWhole = (claim: number): boolean =>
    Number.isInteger(claims.col(claim)) && Number.isInteger(claims.row(claim));
  if (isStepping || first < 0 || !isWhole(first)) return false;
  let [from, to, steps] = [first, first, 0];
  while (from > 0 && isWhole(from - 1)) from--;
  while (to + 1 < claims.length && isWhole(to + 1)) to++;
  for (let claim = from + 1; claim <= to; claim++) {
    if (claims.col(claim) !== claims.col(claim - 1) && claims.row(claim) !== claims.row(claim - 1)) steps++;
  }
  const wasExact = from > 2 && [1, 2, 3].every((back) => !isWhole(from - back));
  return wasExact && steps >= MIN_WHOLE_STEPS && claims.t(to) >= claims.t(Math.max(first, last)) - RUN_GAP_MS;
}

function mismatchOf(scene: Scene, run: readonly Correction[], isPlain: boolean): Mismatch | undefined {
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
  if (!isPlain) return exact;
  if (exact ?? isCutToTiles(scene, first.claim, last.claim)) return exact ?? CUT_TO_TILES;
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
    findMismatch(pairsOf(run), geometry, slackTiles, { minShare: run.length > 10 ? 0.5 : 1 }) ||
    (distance(first.to, run[2].to) < 0.01
      ? findMismatch(pairsOf(run.slice(0, 1)), geometry, slackTiles / 2)
      : undefined);
  // With this much slack an offset fits by chance unless it is at a vertex, and a width unless the player is held.
  const isChance =
    loose?.cause === 'anchor-offset'
      ? !isAtVertex(loose)
      : loose?.cause === 'index-width' && !isHeld && (loose.matched < 10 || slackTiles > MAX_WIDTH_SLACK_TILES);
  return isChance ? undefined : loose;
}

/** How much sooner than its turn the claim came, counted from the worst claim shortly before. */
function earlinessMs({ pulse }: Scene, claim: number): number {
  const { samples } = pulse;
  let [earlyMs, mostMs] = [0, 0];
  for (
    let index = claim;
    pulse.isClaimed && index > 0 && samples.t(index) > samples.t(claim) - JITTER_LOOK_BACK_MS;
    index--
  ) {
    earlyMs += pulse.turnMs(index) - (samples.t(index) - samples.t(index - 1));
    mostMs = Math.max(mostMs, earlyMs);
  }
  return mostMs;
}

function frameRateBefore({ track: { positions, claims, gaps } }: Scene, t: number): number {
  const samples = positions.has(Field.Frame) ? positions : claims;
  const [first, last] = [Math.max(0, samples.indexAt(t - FRAME_RATE_MS)), samples.indexAt(t)];
  if (last <= first || samples.t(last) - samples.t(first) < 1000 || spansGap(gaps, samples.t(first), t)) return NaN;
  const frames = samples.get(last, Field.Frame) - samples.get(first, Field.Frame);
  return frames > 0 ? (frames * 1000) / (samples.t(last) - samples.t(first)) : NaN;
}

function absentFields({ track, isTickRateDeclared }: Scene, run: readonly Correction[]): string[] {
  const { join, claims } = track;
  const ofClaims = {
    expected: Field.ExpectedCol,
    clientFrame: Field.ClientFrame,
    clientT: Field.ClientT,
    rttMs: Field.RttMs,
  };
  return [
    ...(join ? (join.speed == null ? ['join.speed'] : []) : ['join']),
    ...(claims.length === 0
      ? ['claim']
      : Object.entries(ofClaims).flatMap(([name, field]) => (claims.has(field) ? [] : `claim.${name}`))),
    ...(run.some(({ hasFrom }) => hasFrom) ? [] : ['correction.from']),
    ...(isTickRateDeclared ? [] : ['server.tickRate']),
  ];
}

/** `run` is cut into parts, wherever a stall or an effect in flight begins or ceases to account for it. */
export function disputesOfRun(scene: Scene, run: Labelled[], isCorrected: boolean, known?: Mismatch): Dispute[] {
  const all = run.map(({ correction }) => correction);
  const [start, end] = [all[0].t, all[all.length - 1].t];
  if (!scene.overlapsWindow({ start, end })) return [];
  const plain = run.filter(({ stall, change }) => !stall && !change).map(({ correction }) => correction);
  const telling = plain.length > 0 ? plain : all;
  const shape = shapeOf(scene, telling);
  const shared = {
    run: { start: telling[0].t, end: telling[telling.length - 1].t, count: telling.length },
    frameMs: briefIfFinite(scene.frameMs ?? NaN),
    positionGapMs: scene.frameMs ? undefined : briefIfFinite(usualGapMs(scene.track.positions)),
    mismatch: weighed(scene, known ?? mismatchOf(scene, telling, plain.length > 0), shape, telling, plain.length > 0),
    frameReset: frameReset(scene, all),
    wall: wallBumpedInto(scene, spread(plain)),
    absent: absentFields(scene, all),
  };
  const clock = plain.length > 0 ? clockTrend(scene, start, end) : undefined;
  const isSamePart = (last: Labelled, next: Labelled): boolean =>
    last.correction.t === next.correction.t ||
    (last.stall === next.stall && (!!next.stall || last.change === next.change));

  return runsOf(run, isSamePart).flatMap((part) => {
    const own = part.map(({ correction }) => correction).filter(({ t }) => scene.isOwn(t));
    if (own.length === 0) return [];
    const [{ stall, change, correction: first }] = part;
    const sizeOf = ({ client, to }: Correction): number => (client && distance(client, to)) || 0;
    const worst = best(own, sizeOf);
    const pause = longestSilence(scene, first.t, false);
    const skill = new Excuses(scene).skillAt({ start: first.t - scene.pulse.longMs, end: first.t });
    const under = part.map(({ correction }) => correction);
    const inForce = spread(under, 5).map(({ t }) => effectInForce(scene, t));
    return {
      ...scene.located(own[0].t, own[own.length - 1].t, worst.t, own[0].to),
      corrections: isCorrected ? own.length : 0,
      ...shared,
      largestTiles: briefIfFinite(sizeOf(worst)) || undefined,
      limit: briefIfFinite(scene.rules.walkingLimitAt(first.t)),
      rttMs: scene.rttAt(first.t),
      stall: stall && silenceClue(stall),
      pause: pause && silenceClue(pause),
      earlyMs: brief(earlinessMs(scene, first.claim)) || undefined,
      inFlight: change?.clue,
      underEffect: inForce.filter(Boolean).length > 0.7 * inForce.length ? inForce.find(Boolean) : undefined,
      skill: skill && scene.clueOf(skill),
      clock,
      framesAhead: briefIfFinite(framesAheadAt(scene, first.claim)),
      frameRate: briefIfFinite(frameRateBefore(scene, own[own.length - 1].t)),
      shape,
    };
  });
}

export function correctedDisputes(scene: Scene): Dispute[] {
  const { corrections, gaps } = scene.track;
  if (!corrections.some(({ t }) => scene.isOwn(t))) return [];
  const changes = crossedChanges(scene, corrections);
  const labelled = corrections.map((correction, place) => ({
    correction,
    stall: longestSilence(scene, correction.t, true),
    change: changes[place],
  }));
  const gapMs = Math.max(RUN_GAP_MS, 1.5 * Math.min(scene.pulse.longMs, 5000));
  const belongs = ({ correction: last }: Labelled, { correction: next }: Labelled): boolean =>
    next.t === last.t ||
    (next.t - last.t <= gapMs && !(scene.pulse.samples.length > 0 && spansGap(gaps, last.t, next.t)));
  return runsOf<Labelled>(labelled, belongs).flatMap((run) => disputesOfRun(scene, run, true));
}
