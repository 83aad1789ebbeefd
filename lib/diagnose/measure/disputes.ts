/** Cuts corrections into runs, and gathers for each the clues that stage two will weigh. */
import { Field } from '../../wire/rows';
import type { Mismatch } from '../coordinates';
import { best, brief, briefIfFinite, runsOf } from '../numbers';
import type { Dispute, Silence } from '../symptoms';
import { clockTrend, frameReset, framesAheadAt } from './clocks';
import { Excuses } from './excuses';
import { cutToTiles, exactVertexOffset, isAtVertex, lastingMismatch, mismatchOf, weighed } from './garbling';
import { crossedChanges, effectInForce, type RuleChange } from './in-flight';
import { garblingDuring } from './leaps';
import { usualGapMs } from './pulse';
import type { Scene } from './scene';
import { shapeOf, spread } from './shape';
import type { MeasuredSilence } from './silences';
import { type Correction, distance, spansGap } from './track';
import { isInTurmoil } from './turmoil';
import { isRefusedInWall, shiftOfWalls, wallBumpedInto, wallRefusedIn } from './wall-contact';

const RUN_GAP_MS = 3000;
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

/** A server that was slow may be making up its frames by now, so the seconds before count too. */
function slowestFrameRate(scene: Scene, t: number): number {
  const rate = frameRateBefore(scene, t);
  const isRushing = rate * (scene.frameMs ?? NaN) * scene.thresholds.slowServerShare > 1000;
  return (isRushing && frameRateBefore(scene, t - FRAME_RATE_MS)) || rate;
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

function plainOf(run: readonly Labelled[]): Correction[] {
  return run.filter(({ stall, change }) => !stall && !change).map(({ correction }) => correction);
}

/** `run` is cut into parts, wherever a stall or an effect in flight begins or ceases to account for it. */
export function disputesOfRun(
  scene: Scene,
  run: Labelled[],
  isCorrected: boolean,
  known?: Mismatch,
  context = run,
): Dispute[] {
  const all = run.map(({ correction }) => correction);
  const [start, end] = [all[0].t, all[all.length - 1].t];
  if (!scene.overlapsWindow({ start, end })) return [];
  const plain = plainOf(run);
  const telling = plain.length > 0 ? plain : all;
  const shape = shapeOf(scene, telling);
  const isCalm = ({ t }: Correction): boolean => !isInTurmoil(scene, t);
  const wall = wallBumpedInto(scene, spread(plain.filter(isCalm)), spread(plainOf(context).filter(isCalm)));
  const found = weighed(
    scene,
    known ?? cutToTiles(scene, all) ?? mismatchOf(scene, telling, plain.length > 0),
    shape,
    telling,
    plain.length > 0,
  );
  // A server that holds the player at a wall, while the client walks on, leaves a constant offset too.
  const fitted = wall && found?.cause === 'anchor-offset' && found.matched < spread(telling).length ? undefined : found;
  // A client that is held at one place is always the same distance off, whatever garbled that place.
  const isSettled = fitted?.isFirm && (fitted.cause !== 'anchor-offset' || isAtVertex(fitted));
  const firm =
    !isCorrected || isSettled
      ? undefined
      : (garblingDuring(scene, start - scene.pulse.longMs, end) ??
        lastingMismatch(scene, all) ??
        exactVertexOffset(scene, all) ??
        (isRefusedInWall(scene, spread(all)) ? shiftOfWalls(scene) : undefined));
  const shared = {
    run: { start: telling[0].t, end: telling[telling.length - 1].t, count: telling.length },
    frameMs: briefIfFinite(scene.frameMs ?? NaN),
    positionGapMs: scene.frameMs ? undefined : briefIfFinite(usualGapMs(scene.track.positions)),
    mismatch: firm ? { ...firm, isFirm: true } : fitted,
    frameReset: frameReset(scene, all),
    wall,
    graze: wall ? undefined : wallRefusedIn(scene, spread(plain.filter(isCalm))),
    isAmidStalls: run.filter(({ stall }) => stall?.isBurst).length > run.length / 2 || undefined,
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
      frameRate: briefIfFinite(slowestFrameRate(scene, own[own.length - 1].t)),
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
  return runsOf<Labelled>(labelled, belongs).flatMap((run) => disputesOfRun(scene, run, true, undefined, labelled));
}
