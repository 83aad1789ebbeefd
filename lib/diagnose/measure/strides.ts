/**
 * Speed where claims are far apart. The line between two of them cuts the corners of the way, which hides a small
 * gain from the budget, and makes one straight step among turns look like a jump. Turning only ever shortens a step.
 */
import type { GridPoint } from '../../geometry/transforms';
import { Field } from '../../wire/rows';
import { isWhole } from '../coordinates';
import { brief, median, quantile, runsOf, sum } from '../numbers';
import type { SpeedOffence } from '../symptoms';
import { isWholeTiled, type Ledger, StepKind } from './budget';
import type { Excuses } from './excuses';
import type { Scene } from './scene';
import { isAccepted, rulesOfSpeed } from './speed';
import { type Correction, distance, spansGap } from './track';
import { stepAt } from './trespass';
import { isInTurmoil } from './turmoil';

const SPARSE_MS = 400;
const MAX_JITTER_SHARE = 0.15;
const CLEARLY_FAST_RATIO = 1.4;
const MIN_LONG_STRIDES = 5;
const MIN_STRIDES = 3;
const MAX_STRIDES_BETWEEN = 8;
const MAX_SLIP_FRAMES = 3;
const PAST_TARGET_RATIO = 1.2;
const UNREPORTED_RTT_MS = 500;
const MIN_SCALED_ERRORS = 4;
const MAX_SCALED_MS = 3000;

interface Stride {
  index: number;
  timeMs: number;
  /** Its length over what the limit allows. */
  ratio: number;
}

/** A client that catches up runs more frames than its own time shows, so only those say how long it walked. */
function hasFrames({ pulse }: Scene): boolean {
  return pulse.clocks[0]?.name === 'clientFrame';
}

function timeOf(scene: Scene, index: number): number {
  const { pulse } = scene;
  const { samples, usualMs } = pulse;
  return hasFrames(scene) ? pulse.turnMs(index) : Math.max(samples.t(index) - samples.t(index - 1), usualMs);
}

function lengthBetween(scene: Scene, from: GridPoint, to: GridPoint): number {
  return scene.length(to.col - from.col, to.row - from.row);
}

/** Each from the claim before, or from the target of a correction under way, whichever asks for the least speed. */
function stridesOf(scene: Scene, ledger: Ledger): Stride[] {
  const { pulse, track, rules } = scene;
  const { samples } = pulse;
  const strides: Stride[] = [];
  let underWay: Correction[] = [];
  for (let index = 1, next = 0; index < samples.length; index++) {
    const [start, end, timeMs] = [samples.t(index - 1), samples.t(index), timeOf(scene, index)];
    const earliest = start - 1.2 * (scene.rttAt(end) ?? UNREPORTED_RTT_MS);
    for (; next < track.corrections.length && track.corrections[next].t < end; next++)
      underWay.push(track.corrections[next]);
    underWay = underWay.filter(({ t }) => t >= earliest);
    if (ledger.kinds[index] === StepKind.Unjudged || timeMs < pulse.usualMs / 2) continue;
    const isInTiles = isWhole(samples.point(index - 1)) && isWhole(samples.point(index));
    const roundedBy = scene.length(1, 1) * (isInTiles ? 1 : scene.roundingTiles);
    const ratioFrom = (point: GridPoint, since: number): number =>
      ((lengthBetween(scene, point, samples.point(index)) - roundedBy) * 1000) /
      (timeMs + Math.max(0, start - since)) /
      rules.lenientAt(Math.min(start, since), end);
    const ratios = underWay.map(({ to, t }) => ratioFrom(to, t));
    strides.push({ index, timeMs, ratio: Math.min(ratioFrom(samples.point(index - 1), start), ...ratios) });
  }
  return strides;
}

/** Without the client's frames, a step's time is known only where claims come like clockwork. */
function isTimed(scene: Scene, first: number, last: number): boolean {
  const { samples, usualMs } = scene.pulse;
  if (hasFrames(scene)) return true;
  for (let index = Math.max(1, first - 1); index <= last; index++) {
    if (Math.abs(samples.t(index) - samples.t(index - 1) - usualMs) > MAX_JITTER_SHARE * usualMs) return false;
  }
  return samples.t(last) - samples.t(first - 1) <= 1.02 * usualMs * (last - first + 1);
}

function offenceOf(scene: Scene, long: Stride[]): SpeedOffence {
  const { samples } = scene.pulse;
  const [first, last] = [long[0].index, long[long.length - 1].index];
  const [start, end] = [samples.t(first - 1), samples.t(last)];
  const limit = median(long.map(({ index }) => scene.rules.lenientAt(samples.t(index))));
  return {
    type: 'speed',
    ...scene.located(start, end, samples.t(long[long.length >> 1].index), samples.point(first - 1)),
    isAccepted: isAccepted(scene, end, samples.point(last), 0.3),
    rttMs: scene.rttAt(end),
    speed: brief(limit * median(long.map(({ ratio }) => ratio))),
    limit,
    gainMs: brief(sum(long.map(({ ratio, timeMs }) => (ratio - 1) * timeMs))),
    isByCadence: false,
    hasClaims: true,
    ...(hasFrames(scene) &&
      scene.pulse.clientMs(first - 1, last) < (1 + scene.thresholds.clockToleranceShare) * (end - start) && {
        isClockTrue: true,
      }),
  };
}

/** A slip of a few whole frames, as at a skill, lengthens some steps by one amount too. */
function isSlipOfFrames({ frameMs = NaN }: Scene, long: readonly Stride[]): boolean {
  const frames = Math.max(...long.map(({ ratio, timeMs }) => (ratio - 1) * timeMs)) / frameMs;
  return frames < MAX_SLIP_FRAMES + 0.5 && Math.abs(frames - Math.round(frames)) < 0.05;
}

/** The steps of a stretch that nothing but the client's speed accounts for. */
function unexcused(scene: Scene, ledger: Ledger, excuses: Excuses, long: readonly Stride[]): Stride[] {
  const own = long.filter(({ index, timeMs, ratio }) => {
    const step = stepAt(scene, index, timeMs);
    if (excuses.isCarried(step.start, step.end)) return false;
    if (ledger.kinds[index] === StepKind.Charged && !excuses.explains(step)) return true;
    // The budget forgives whatever heads for a correction's target. Counted in frames, this went far beyond it.
    const isPastTarget = hasFrames(scene) && ratio > PAST_TARGET_RATIO && excuses.obeysCorrection(step);
    return isPastTarget && !excuses.isUnsettled(step.end) && !isInTurmoil(scene, step.end);
  });
  const { samples } = scene.pulse;
  const bare = own.filter(({ index }) =>
    [index - 1, index].every((at) => rulesOfSpeed(scene, samples.t(at)).length === 0),
  );
  // An excess under an effect may be the effect's fault, unless it is the same without one.
  const usual = median(bare.map(({ ratio }) => ratio));
  return own.filter((one) => bare.includes(one) || (bare.length > 1 && Math.abs(one.ratio / usual - 1) < 0.03));
}

function offenceOfStretch(
  scene: Scene,
  ledger: Ledger,
  excuses: Excuses,
  long: Stride[],
  within: Stride[],
): SpeedOffence | undefined {
  const { pulse, thresholds } = scene;
  const { samples } = pulse;
  const [first, last] = [long[0].index, long[long.length - 1].index];
  // A queue that empties is no pace.
  if (samples.t(last) - samples.t(first) < (long.length - 1) * 0.8 * pulse.usualMs) return undefined;
  const ratios = long.map(({ ratio }) => ratio);
  const isExact = hasFrames(scene) && scene.roundingTiles === 0;
  const atLimit = within.filter(({ ratio }) => Math.abs(ratio - 0.997) < (isExact ? 0.01 : 0.025)).length;
  if (long.length < 3 * atLimit || quantile(ratios, 0.8) > 1.35 * median(ratios)) return undefined;
  const isAtSkill = ({ index, timeMs }: Stride): boolean => !!excuses.skillAt(stepAt(scene, index, timeMs));
  // A jump is an accusation already, so there the steps round it only decide which.
  const hasJump = long.some((stride) => ledger.kinds[stride.index] === StepKind.Jump && !isAtSkill(stride));
  const isUnbroken = long.some(({ index }, place) => long[place + 1]?.index === index + 1);
  if (hasJump && !isUnbroken) return undefined;
  if (!(hasJump && median(ratios) > CLEARLY_FAST_RATIO) && !isTimed(scene, first, last)) return undefined;

  const proven = hasJump ? long : unexcused(scene, ledger, excuses, long);
  const isMost = long.length >= within.length / 3 && (hasJump || proven.length >= MIN_LONG_STRIDES);
  // Frames time each step exactly, so where none is at the limit, the others are short only because they turned.
  const isEveryStraightStep =
    isExact &&
    atLimit === 0 &&
    proven.filter((stride) => !isAtSkill(stride)).length >= MIN_STRIDES &&
    !isSlipOfFrames(scene, proven);
  if (!isMost && !isEveryStraightStep) return undefined;
  const offence = offenceOf(scene, proven);
  const gapsMs = sum(proven.map(({ index }) => samples.t(index) - samples.t(index - 1)));
  const isFastByServer =
    sum(proven.map(({ ratio, timeMs }) => ratio * timeMs)) > (1 + thresholds.speedToleranceShare) * gapsMs;
  const leastGainMs =
    thresholds.speedGainMs * (isEveryStraightStep ? Math.max(0.5, gapsMs / (offence.end - offence.start)) : 1);
  return isFastByServer && offence.gainMs >= leastGainMs && scene.overlapsWindow(offence) ? offence : undefined;
}

/** Stretches whose straight steps are too long, all by about one ratio, while hardly any is at the limit. */
export function strideOffences(scene: Scene, ledger: Ledger, excuses: Excuses): SpeedOffence[] {
  const { pulse, thresholds } = scene;
  const isSparse = pulse.usualMs >= (hasFrames(scene) ? SPARSE_MS / 2 : SPARSE_MS);
  if (!pulse.isClaimed || !isSparse || isWholeTiled(scene)) return [];
  const strides = stridesOf(scene, ledger);
  const stretches = runsOf(
    strides.filter(({ ratio }) => ratio > 1 + thresholds.speedToleranceShare),
    (last, next) => next.index - last.index <= MAX_STRIDES_BETWEEN,
  );
  return stretches.flatMap((long) => {
    if (long.length < MIN_STRIDES) return [];
    const within = strides.filter(({ index }) => index >= long[0].index && index <= long[long.length - 1].index);
    return offenceOfStretch(scene, ledger, excuses, long, within) ?? [];
  });
}

/**
 * Where the server runs the commands again, a faster client draws the server's own path from one correction to the
 * next, enlarged. An error that the client has merely not yet heard of stays as it is when the path turns.
 */
export function scaleOfPath(scene: Scene, excuses: Excuses, run: readonly Correction[]): number | undefined {
  if (run.length <= MIN_SCALED_ERRORS || !scene.pulse.isClaimed) return undefined;
  // The client's path begins at the last correction that it has heard of.
  const rttMs = scene.rttAt(run[0].t) ?? 0;
  for (const lagMs of new Set([0, rttMs, rttMs && rttMs + (scene.frameMs ?? 0)])) {
    const scale = scaleSince(scene, excuses, run, lagMs);
    if (scale) return scale;
  }
  return undefined;
}

function scaleSince(scene: Scene, excuses: Excuses, run: readonly Correction[], lagMs: number): number | undefined {
  const { pulse, rules, track, thresholds } = scene;
  const legs = run.slice(1).flatMap(({ t, client, to, claim }, place) => {
    const before = run.findLast((other, at) => at <= place && other.t <= t - lagMs) ?? run[0];
    const tiles = distance(before.to, to);
    if (!client || !(tiles > 0) || t - before.t > MAX_SCALED_MS + lagMs || before.claim < 0 || claim <= before.claim)
      return [];
    if (spansGap(track.gaps, before.t, t) || rulesOfSpeed(scene, t).length > 0 || excuses.isCarried(before.t, t))
      return [];
    const way = { col: (to.col - before.to.col) / tiles, row: (to.row - before.to.row) / tiles };
    const along = (client.col - to.col) * way.col + (client.row - to.row) * way.row;
    const timeMs = pulse.clientMs(before.claim, claim) || t - before.t;
    const ratio = (lengthBetween(scene, before.to, client) * 1000) / timeMs / rules.lenientAt(before.t, t);
    return {
      way,
      ratio,
      timeMs: Math.min(timeMs, t - run[place].t),
      excess: along > 0.97 * distance(client, to) ? along / tiles : 0,
    };
  });
  const excess = median(legs.map((leg) => leg.excess));
  const scaled = legs.filter((leg) => Math.abs(leg.excess - excess) < 0.15 * excess);
  if (scaled.length < Math.max(MIN_SCALED_ERRORS, 0.6 * legs.length, run.length / 3)) return undefined;
  // Two errors of one size, each corrected until the client hears of it, last a round trip each.
  const leastMs = MAX_SCALED_MS + 3 * (scene.rttAt(run[0].t) ?? 1000);
  if (sum(scaled.map(({ timeMs }) => timeMs)) < leastMs) return undefined;
  const ratio = quantile(
    scaled.map((leg) => leg.ratio),
    0.75,
  );
  // A client that is only a constant time ahead on the same path takes no step that is too long.
  const [first, last] = [run[0], run[run.length - 1]];
  const meanGapMs = (last.t - first.t) / (last.claim - first.claim);
  const turnMs = (claim: number): number => (pulse.clocks.length > 0 ? pulse.turnMs(claim) : meanGapMs);
  const isLong = (claim: number): boolean =>
    claim > 0 && scene.stepLength(claim) * 1000 > 1.02 * rules.lenientAt(pulse.samples.t(claim)) * turnMs(claim);
  if (run.slice(1).filter(({ claim }) => isLong(claim) || isLong(claim - 1)).length < 2) return undefined;
  const hasTurned = scaled.some(({ way }) => distance(way, scaled[0].way) > 0.7);
  const isFast = Math.min(ratio, 1 + excess) > 1 + thresholds.speedToleranceShare;
  return hasTurned && isFast ? brief(Math.min(ratio, 1 + excess)) : undefined;
}

/**
 * A server that only validates takes back a whole step, and then every claim under way, so only the first shows
 * anything. This is the walking time that such a step had too much, where those round it had none.
 */
export function slipsMs(scene: Scene, run: readonly Correction[]): number[] {
  const { pulse, rules, track } = scene;
  const { samples } = pulse;
  if (samples.has(Field.ExpectedCol)) return [];
  const extraMs = (index: number): number =>
    (scene.stepLength(index) * 1000) / rules.walkingLimitAt(samples.t(index)) -
    (pulse.clocks.length > 0 ? pulse.turnMs(index) : samples.t(index) - samples.t(index - 1));
  return run.flatMap(({ t, to, claim }) => {
    if (!pulse.isClaimed || claim < 3 || distance(samples.point(claim - 1), to) > 0.01) return [];
    if (rules.walkingLimitAt(t) < rules.lenientAt(t) || rulesOfSpeed(scene, t).includes('slow')) return [];
    const calmSince = Math.min(samples.t(claim - 2), t - (scene.rttAt(t) ?? 0) - pulse.usualMs);
    if (track.corrections.some((other) => other.claim !== claim && other.t >= calmSince && other.t <= t)) return [];
    const [before, slip] = [extraMs(claim - 1), extraMs(claim)];
    const isAlone = (pulse.clocks.length > 0 ? before : Math.abs(before)) < slip / 4;
    return slip > 0 && isAlone ? brief(slip) : [];
  });
}
