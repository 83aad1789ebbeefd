/** Reads the ledger: which debts are real, which jumps, and how fast the session goes when nothing helps it. */
import type { GridPoint } from '../../geometry/transforms';
import type { TimeRange } from '../../model/page';
import { findMismatch } from '../coordinates';
import { brief, median, quantile, runsOf, shareOf, sum } from '../numbers';
import type { JumpOffence, SpeedOffence, WindowSummary } from '../symptoms';
import { isWholeTiled, type Ledger, StepKind } from './budget';
import type { Excuses } from './excuses';
import { garblingDuring } from './leaps';
import type { Scene } from './scene';
import { distance, spansGap } from './track';

const MIN_STEPS = 3;
/** Strides of a legal length need this many times the gain, since a draining queue looks alike for a while. */
const CADENCE_GAIN_FACTOR = 4;
const MIN_FAST_MS = 400;
/** A client that replays its moves after corrections may take a few long steps in a row. */
const MIN_FAST_AMID_PULLS_MS = 2000;
const MIN_CADENCE_MS = 5000;
const MIN_OVERSTEPPING_MS = 3000;
const MAX_UNSEEN_STALL_MS = 4000;
const JOINED_GAIN_FACTOR = 1.25;
const CHORD_MS = 500;
const STAIRCASE_TILES = 6;
const PACE_SPAN_MS = 1000;
const MIN_PACE_SPANS = 8;
const BRISK_SHARE = 0.75;

/** Whether the server's position came to where the client said, or there is no word of it. */
export function isAccepted(
  { track: { positions }, pulse }: Scene,
  t: number,
  point: GridPoint,
  withinTiles: number,
): boolean {
  if (!pulse.isClaimed || positions.length === 0) return true;
  for (let at = Math.max(0, positions.indexBefore(t)), seen = 0; at < positions.length; at++, seen++) {
    if (distance(positions.point(at), point) <= withinTiles) return true;
    if (seen > 1 && positions.t(at) > t + 1000) break;
  }
  return false;
}

/** The names under which the population counts a limit: the `join`'s, or one that an effect granted. */
export function rulesOfSpeed({ rules, track }: Scene, t: number): string[] {
  const { source, speed } = rules.spanAt(t);
  if (source?.type !== 'effect' || speed === track.join?.speed) return [];
  return [`speed ${speed}`, speed < (track.join?.speed ?? Infinity) ? 'slow' : 'haste'];
}

/** Claims that swap places on the way, or are rounded to whole tiles, lengthen the path, but not its chords. */
function chordRatio(scene: Scene, { kinds }: Ledger, first: number, last: number, chordMs: number): number {
  const { samples } = scene.pulse;
  let [costMs, timeMs, isWalked] = [0, 0, true];
  for (let from = first - 1, to = first; to <= last; to++) {
    isWalked &&= kinds[to] !== StepKind.Excused && kinds[to] !== StepKind.Jump;
    const [start, end] = [samples.t(from), samples.t(to)];
    if (end - start < chordMs) continue;
    const chord = scene.length(samples.col(to) - samples.col(from), samples.row(to) - samples.row(from));
    if (chord > 0 && isWalked) {
      timeMs += end - start;
      costMs += (chord * 1000) / scene.rules.lenientAt(start, end);
    }
    [from, isWalked] = [to, true];
  }
  return costMs / timeMs;
}

/**
 * Stalls one after another, or a client that makes up its frames in a rush, may release a queue at any pace. All is
 * well while the whole way since the stall began fits into the time since. Before its first claim any client may stall.
 */
function isCatchingUp(
  { pulse, silences, thresholds, track }: Scene,
  ledger: Ledger,
  first: number,
  last: number,
): boolean {
  const { samples } = pulse;
  const [start, end] = [samples.t(first - 1), samples.t(last)];
  const stalls: TimeRange[] = silences.filter(({ isStall }) => isStall);
  const joinedAt = track.join?.t ?? -Infinity;
  if (pulse.isClaimed && samples.t(0) - joinedAt < thresholds.longestStallMs)
    stalls.push({ start: joinedAt, end: samples.t(0) });
  return stalls.some((stall) => {
    if (stall.start > start || start - stall.end > stall.end - stall.start + PACE_SPAN_MS) return false;
    let walkedMs = 0;
    for (let index = samples.indexAt(stall.start) + 1; index <= last; index++)
      if (ledger.kinds[index] === StepKind.Charged) walkedMs += ledger.costsMs[index];
    const sinceMs = end - Math.max(stall.start, stall.end - thresholds.longestStallMs);
    return end - stall.end <= thresholds.longestStallMs && walkedMs <= (1 + thresholds.speedToleranceShare) * sinceMs;
  });
}

interface Debt {
  offence: SpeedOffence;
  isProven: boolean;
  /** Too small alone, but of long steps for seconds on end. */
  isSuspect: boolean;
}

function measureDebt(scene: Scene, ledger: Ledger, first: number, last: number): Debt | undefined {
  const { pulse, thresholds, rules } = scene;
  const { samples } = pulse;
  const { costsMs, paidMs, turnsMs } = ledger;
  const steps: number[] = [];
  for (let index = first; index <= last; index++) if (ledger.kinds[index] === StepKind.Charged) steps.push(index);
  const [start, end] = [samples.t(first - 1), samples.t(last)];
  if (steps.length < MIN_STEPS || !scene.overlapsWindow({ start, end })) return undefined;

  const total = (column: Float64Array, of = steps): number => sum(of.map((index) => column[index]));
  const gainOf = (of: number[]): number => total(costsMs, of) - total(paidMs, of);
  const limit = median(steps.map((index) => rules.lenientAt(samples.t(index))));
  const gainMs = gainOf(steps) - (isWholeTiled(scene) ? (scene.length(1, 0) * 1000) / limit : 0);
  // A client that catches up may stamp a whole run of claims with one time.
  const timeOf = (index: number): number => (turnsMs[index] > 0 ? turnsMs[index] : pulse.longMs);
  const strideAt = (share: number): number =>
    quantile(
      steps.map((index) => costsMs[index] / timeOf(index)),
      share,
    );
  const stride = Math.min(strideAt(0.5), pulse.clocks.length > 0 ? total(costsMs) / sum(steps.map(timeOf)) : Infinity);
  const thirds = [0, 1, 2].map((third) =>
    steps.slice(Math.floor((third * steps.length) / 3), Math.floor(((third + 1) * steps.length) / 3)),
  );
  const isSteady =
    thirds.every((third) => gainOf(third) >= 0.1 * gainMs) &&
    end - start >= 0.15 * total(costsMs) &&
    end - samples.t(first) >= 0.5 * (end - start);
  const isBunched = median(steps.map((index) => samples.t(index) - samples.t(index - 1))) < pulse.usualMs / 2;
  const isByCadence = !(stride > 1 + thresholds.speedToleranceShare);
  const rttFallMs = Math.max(0, (scene.rttAt(start) ?? 0) - (scene.rttAt(end) ?? 0));
  const isPulledAbout = scene.track.corrections.some(
    ({ t }) => t < start && t > start - (scene.rttAt(start) ?? MIN_FAST_AMID_PULLS_MS) - PACE_SPAN_MS,
  );
  const isProven = isByCadence
    ? gainMs - rttFallMs >= CADENCE_GAIN_FACTOR * thresholds.speedGainMs &&
      isSteady &&
      end - start >= MIN_CADENCE_MS &&
      chordRatio(scene, ledger, first, last, CHORD_MS) > 1 + thresholds.speedToleranceShare
    : gainMs >= thresholds.speedGainMs * (pulse.isClaimed ? 1 : 2) &&
      end - start >= (isPulledAbout ? MIN_FAST_AMID_PULLS_MS : MIN_FAST_MS) &&
      (isSteady || (pulse.isClaimed && stride > 1.5 && !isBunched));
  const isWhole = (index: number): boolean =>
    Number.isInteger(samples.col(index)) && Number.isInteger(samples.row(index));
  const isStaircase =
    !scene.isStepping &&
    scene.roundingTiles === 0 &&
    shareOf(steps.slice(1), isWhole) > 0.7 &&
    chordRatio(scene, ledger, first, last, (STAIRCASE_TILES * scene.length(1, 0) * 1000) / limit) < 1.1;
  if (isStaircase || isCatchingUp(scene, ledger, first, last)) return undefined;
  if (!isProven && (isByCadence || gainMs < thresholds.speedGainMs / 3)) return undefined;

  const typicalRatio = quantile(
    steps.map((index) => costsMs[index] / Math.max(1, paidMs[index], turnsMs[index])),
    0.6,
  );
  // One debt may run through several slows, so it is the effects' when hardly any step between them is too long.
  const long = steps.filter((index) => costsMs[index] > (1 + thresholds.speedToleranceShare) * timeOf(index));
  const affected = long.filter((index) => rulesOfSpeed(scene, samples.t(index)).length > 0);
  const isOnlyAffected = affected.length > 0.9 * long.length;
  const telling = isOnlyAffected ? affected : steps;
  const middle = samples.t(telling[telling.length >> 1]);
  const span = rules.spanAt(middle);
  const graceMs = span.source?.type === 'effect' ? scene.knownBy(span.source) - span.start + PACE_SPAN_MS : 0;
  const isWithinSpan = start >= span.start - PACE_SPAN_MS && end <= span.end + graceMs;
  const effect = rulesOfSpeed(scene, middle).length > 0 && (isWithinSpan || isOnlyAffected) ? span.source : undefined;
  const offence: SpeedOffence = {
    type: 'speed',
    ...scene.located(start, end, middle, samples.point(first - 1)),
    isAccepted: isAccepted(scene, end, samples.point(last), scene.reachTiles(limit, gainMs) / 2),
    rttMs: scene.rttAt(end),
    // Corrections cut some steps short, which lowers the mean but not the typical step.
    speed: brief(limit * Math.max(total(costsMs) / Math.max(1, total(paidMs)), typicalRatio)),
    limit,
    gainMs: brief(gainMs),
    isByCadence,
    hasClaims: pulse.isClaimed,
    ...(pulse.clientMs(first - 1, last) < (1 + thresholds.clockToleranceShare) * (end - start) && {
      isClockTrue: true,
    }),
    ...(effect?.type === 'effect' && {
      effect: scene.clueOf(effect),
      formerLimit: brief(rules.walkingLimitAt(span.start - 1)),
    }),
  };
  const isSuspect =
    !isProven && isSteady && pulse.isClaimed && !isPulledAbout && !effect && end - start >= MIN_OVERSTEPPING_MS;
  return { offence, isProven, isSuspect };
}

/** A rest or a root ends a small debt, but not the pace that made it. */
function joinedDebts({ thresholds }: Scene, debts: readonly Debt[]): SpeedOffence[] {
  const suspects = debts.filter(({ isSuspect }) => isSuspect).map(({ offence }) => offence);
  const isSamePace = (last: SpeedOffence, next: SpeedOffence): boolean =>
    next.start - last.end <= thresholds.episodeGapMs &&
    Math.abs(next.speed / last.speed - 1) < thresholds.speedToleranceShare;
  return runsOf(suspects, isSamePace).flatMap((run) => {
    const gainMs = brief(sum(run.map((offence) => offence.gainMs)));
    return gainMs >= JOINED_GAIN_FACTOR * thresholds.speedGainMs
      ? { ...run[0], end: run[run.length - 1].end, gainMs }
      : [];
  });
}

/** Whether, by the client's own clock, step after step was too long for seconds in all. Uneven arrival can hide that from the budget. */
function oversteps(scene: Scene, { kinds, costsMs, turnsMs }: Ledger): boolean {
  const { pulse, window, thresholds } = scene;
  const last = pulse.clocks.length > 0 ? pulse.samples.indexBefore(window.end) : -1;
  let [totalMs, runMs, steps] = [0, 0, 0];
  for (let index = pulse.samples.indexBefore(window.start) + 1; index <= last + 1; index++) {
    const isLong =
      index <= last &&
      kinds[index] === StepKind.Charged &&
      costsMs[index] > (1 + thresholds.speedToleranceShare) * turnsMs[index] &&
      rulesOfSpeed(scene, pulse.samples.t(index)).length === 0;
    if (!isLong && runMs >= CHORD_MS * (steps > 1 ? 1 : 2)) totalMs += runMs;
    runMs = isLong ? runMs + turnsMs[index] : 0;
    steps = isLong ? steps + 1 : 0;
  }
  return totalMs >= MIN_OVERSTEPPING_MS;
}

/** `isStrained` is a debt too small to accuse anyone of, which still counts towards "most players". */
export function speedOffences(scene: Scene, ledger: Ledger): { offences: SpeedOffence[]; isStrained: boolean } {
  const debts = ledger.debts.flatMap(({ first, last }) => measureDebt(scene, ledger, first, last) ?? []);
  return {
    offences: [...debts.filter(({ isProven }) => isProven).map(({ offence }) => offence), ...joinedDebts(scene, debts)],
    isStrained:
      debts.some(
        ({ offence, isProven }) => !isProven && !offence.effect && offence.gainMs >= scene.thresholds.speedGainMs / 2,
      ) || oversteps(scene, ledger),
  };
}

export function jumpOffences(scene: Scene, ledger: Ledger, excuses: Excuses): JumpOffence[] {
  return ledger.jumps.flatMap(({ step }) => {
    const { from, to, start, end, reachTiles } = step;
    if (!scene.isOwn(end)) return [];
    const tiles = distance(from, to);
    const skill = tiles <= scene.thresholds.blinkTiles ? excuses.skillAt(step) : undefined;
    const mismatch =
      findMismatch([{ client: to, server: from }], scene.geometryAt(end), Math.min(reachTiles, 1)) ??
      garblingDuring(scene, end, end);
    const restTiles = scene.reachTiles(scene.rules.lenientAt(start, end), Math.min(end - start, MAX_UNSEEN_STALL_MS));
    return {
      type: 'jump',
      ...scene.located(end, end, end, from),
      isAccepted: isAccepted(scene, end, to, tiles / 2),
      rttMs: scene.rttAt(end),
      tiles: brief(tiles),
      reachTiles: brief(reachTiles),
      limit: scene.rules.lenientAt(start, end),
      ...(!scene.pulse.isClaimed && tiles <= restTiles && { restMs: end - start }),
      ...(skill && { skill: scene.clueOf(skill) }),
      ...(mismatch && { mismatch }),
    };
  });
}

/** Each second's speed, of which a high quantile is immune to rests, and to the odd jump or burst. */
export function measurePace(
  scene: Scene,
  excuses: Excuses,
): Pick<WindowSummary, 'pace' | 'paced'> & { met: Set<string> } {
  const { pulse, window, track } = scene;
  const { samples } = pulse;
  const speeds: number[] = [];
  const met = new Set<string>();
  const spans = { start: Infinity, end: -Infinity };
  let [length, longest] = [0, 0];
  const last = samples.indexBefore(window.end);
  for (let from = Math.max(0, samples.indexBefore(window.start)), index = from + 1; index <= last; index++) {
    const step = scene.stepLength(index);
    length += step;
    longest = Math.max(longest, step);
    const start = samples.t(from);
    const end = samples.t(index);
    if (end - start < PACE_SPAN_MS) continue;
    if (length > 0 && !spansGap(track.gaps, start, end)) {
      const granted = scene.effects.length > 0 ? rulesOfSpeed(scene, end) : [];
      for (const rule of granted) met.add(rule);
      const isJump = index - from >= MIN_STEPS && longest > 0.8 * length;
      const isHelped =
        scene.effects.length > 0 &&
        (granted.length > 0 || rulesOfSpeed(scene, start).length > 0 || excuses.isCarried(start, end));
      if (!isJump && !isHelped) {
        speeds.push((length * 1000) / (end - start));
        spans.start = Math.min(spans.start, start);
        spans.end = end;
      }
    }
    [from, length, longest] = [index, 0, 0];
  }
  if (speeds.length >= 2) met.add('moved');
  const pace = quantile(speeds, BRISK_SHARE);
  if (speeds.length < MIN_PACE_SPANS || !Number.isFinite(pace)) return { met };
  const paced = [spans.start, spans.end].map((t) => Math.max(0, (t - window.start) / 1000));
  const isPart = paced[0] > 2 || paced[1] < 58;
  return {
    pace: Number(pace.toPrecision(3)),
    ...(isPart && { paced: [Math.ceil(paced[0]), Math.floor(paced[1])] }),
    met,
  };
}
