/** Finds where a client fell silent, and measures what came after: a queue emptying, a leap, or lost frames. */
import { Field } from '../../wire/rows';
import { brief } from '../numbers';
import type { Silence } from '../symptoms';
import type { Scene } from './scene';
import { spansGap } from './track';

export interface MeasuredSilence extends Silence {
  /** More than a client that had nothing to say. */
  isStall: boolean;
  caughtUpAt: number;
  /** Corrections until then are its aftermath. */
  settledAt: number;
}

const MIN_REFUSALS = 3;
const BURST_SHARE = 0.4;
const MIN_LEAP_SILENCE_MS = 500;
const AFTERMATH_MS = 1000;

/** How much of the silence the following claims made up for by coming early. */
function catchUpAfter(
  { pulse }: Scene,
  index: number,
  horizon: number,
): { madeUpMs: number; last: number; bunched: number } {
  const { samples } = pulse;
  const result = { madeUpMs: 0, last: index, bunched: 0 };
  for (let next = index + 1, earlyMs = 0, bunched = 0; next < samples.length && samples.t(next) <= horizon; next++) {
    const [gapMs, turnMs] = [samples.t(next) - samples.t(next - 1), pulse.turnMs(next)];
    earlyMs += turnMs - gapMs;
    if (gapMs < 0.7 * turnMs) bunched++;
    if (gapMs < 0.7 * turnMs && earlyMs > result.madeUpMs)
      Object.assign(result, { madeUpMs: earlyMs, last: next, bunched });
  }
  return result;
}

/** A server that reports `pos` of its own accord shows by it, or by its frames, whether it ran. */
function didServerRun({ track, pulse, frameMs }: Scene, index: number): boolean | undefined {
  const { positions, claims } = track;
  const [start, end] = [pulse.samples.t(index - 1), pulse.samples.t(index)];
  const first = positions.indexAt(start);
  let longest = first;
  const gapAfter = (at: number): number => Math.min(end, positions.t(at + 1)) - Math.max(start, positions.t(at));
  if (first < 0 || first + 1 >= positions.length) return undefined;
  for (let at = first; at + 1 < positions.length && positions.t(at) < end; at++)
    if (gapAfter(at) > gapAfter(longest)) longest = at;
  if (gapAfter(longest) < 0.5 * (end - start)) return true;
  const frames = positions.get(longest + 1, Field.Frame) - positions.get(longest, Field.Frame);
  if (frameMs && frames >= 0) return frames * frameMs > 0.5 * gapAfter(longest);
  return pulse.isClaimed && positions.length > 1.5 * claims.length && gapAfter(longest) > 0.8 * (end - start)
    ? false
    : undefined;
}

/** When the client's frames were level again, and how far behind they stayed once its queue had emptied. */
function lostFrames(
  { pulse, thresholds }: Scene,
  index: number,
  caughtUp: number,
): { lostMs: number; levelAt: number } {
  const { samples, clocks } = pulse;
  const end = samples.t(index);
  if (clocks.length === 0) return { lostMs: 0, levelAt: end };
  const behindMs = (at: number): number => pulse.leadMs(index - 1, clocks[0]) - pulse.leadMs(at, clocks[0]);
  const lostMs = Math.min(behindMs(caughtUp), end - samples.t(index - 1));
  let level = caughtUp;
  while (
    level + 1 < samples.length &&
    behindMs(level) > lostMs / 2 &&
    samples.t(level) < end + thresholds.longestStallMs
  )
    level++;
  return { lostMs: lostMs || 0, levelAt: samples.t(level) };
}

/** Without claims, a queue still shows in the corrections that it draws, all at once. */
function endsInRefusals({ track: { corrections }, pulse }: Scene, start: number, end: number): boolean {
  const times = corrections.flatMap(({ t }) => (t > start + 2 * pulse.longMs && t <= end + pulse.usualMs ? t : []));
  return times.length >= MIN_REFUSALS && times[MIN_REFUSALS - 1] - times[0] < pulse.usualMs / 2;
}

function measure(scene: Scene, index: number): MeasuredSilence {
  const { pulse, thresholds } = scene;
  const { samples, clocks, usualMs, longMs, isClaimed } = pulse;
  const [start, end] = [samples.t(index - 1), samples.t(index)];
  const silentMs = end - start;
  const lateMs = silentMs - pulse.turnMs(index);
  const { madeUpMs, last, bunched } = catchUpAfter(scene, index, end + Math.max(2 * silentMs, AFTERMATH_MS));
  const soon = Math.min(index + 2, samples.length - 1);
  let [walked, longestStep, clientPauseMs] = [0, 0, 0];
  for (let at = index; at <= Math.max(last, soon); at++) {
    // A step back to where a correction put the client is no walk.
    const isPulled = at > index + 2 && scene.stepLength(at) > (4 * walked) / (at - index);
    if (at <= last && !isPulled) walked += scene.stepLength(at);
    if (at > soon) continue;
    longestStep = Math.max(longestStep, scene.stepLength(at));
    for (const { field, unitMs } of clocks) {
      const stepMs = (samples.get(at, field) - samples.get(at - 1, field)) * unitMs;
      if (stepMs < 2 * silentMs) clientPauseMs = Math.max(clientPauseMs, stepMs);
    }
  }
  let stride = 0;
  for (let at = Math.max(1, index - 4); at < index; at++) stride = Math.max(stride, scene.stepLength(at));
  const isLong = silentMs > Math.max(2 * longMs + thresholds.stallMs, MIN_LEAP_SILENCE_MS);
  const hasMoved = stride > 0 && longestStep > 2 * stride;
  const isBurst = isClaimed
    ? lateMs > thresholds.stallMs && madeUpMs >= BURST_SHARE * lateMs && (clocks.length > 0 || silentMs > 1.5 * longMs)
    : isLong && (hasMoved || endsInRefusals(scene, start, end));
  const { lostMs, levelAt } = lostFrames(scene, index, last);
  const hasLost = lostMs > Math.max(2 * thresholds.stallMs, silentMs / 2);
  const caughtUpAt = samples.t(last);
  const rttMs = Math.max(scene.rttAt(end) ?? -1, scene.rttAt(caughtUpAt) ?? -1);
  const aftermathMs = Math.max(0, rttMs) + 2 * usualMs + Math.min(AFTERMATH_MS, silentMs);
  return {
    start,
    end,
    usualMs: brief(usualMs),
    bunched,
    isBurst,
    ...(clocks.length > 0 && { clientPauseMs: brief(clientPauseMs) }),
    ...(hasLost && { lostMs: brief(lostMs) }),
    hasMoved,
    netSpeed: brief((walked * 1000) / (caughtUpAt - start)),
    ...(rttMs >= 0 && { rttMs }),
    serverRan: didServerRun(scene, index),
    isStall: isBurst || hasLost || (isLong && hasMoved),
    caughtUpAt,
    settledAt: Math.max(caughtUpAt, hasLost ? levelAt : end) + aftermathMs,
  };
}

/** A link may stall before the first claim, and only the burst after it shows that. */
function stallAtJoin(scene: Scene): MeasuredSilence[] {
  const { pulse, track, thresholds } = scene;
  const { samples, usualMs } = pulse;
  if (!track.join || !pulse.isClaimed) return [];
  const [start, end] = [track.join.t, samples.t(0)];
  if (!(end - start > MIN_LEAP_SILENCE_MS + usualMs && end - start < thresholds.longestStallMs)) return [];
  const { madeUpMs, last, bunched } = catchUpAfter(scene, 0, end + Math.max(end - start, AFTERMATH_MS));
  if (bunched < 2 || madeUpMs < Math.max(MIN_LEAP_SILENCE_MS, usualMs)) return [];
  const [caughtUpAt, rttMs] = [samples.t(last), scene.rttAt(end)];
  let walked = 0;
  for (let index = 1; index <= last; index++) walked += scene.stepLength(index);
  const netSpeed = brief((walked * 1000) / (caughtUpAt - start));
  const settledAt = caughtUpAt + (rttMs ?? 0) + 2 * usualMs + AFTERMATH_MS;
  const burst = { bunched, isBurst: true, isStall: true, hasMoved: false, caughtUpAt, settledAt };
  return [{ start, end, usualMs: brief(usualMs), netSpeed, rttMs, ...burst }];
}

/** Uses only the parts of the scene that come before its silences. */
export function findSilences(scene: Scene): MeasuredSilence[] {
  const { pulse, track, thresholds, isStepping } = scene;
  const { samples, usualMs, longMs } = pulse;
  const silences = stallAtJoin(scene);
  if (isStepping && !pulse.isClaimed) return silences;
  const quietMs = Math.max(usualMs + Math.max(thresholds.stallMs, 0.75 * usualMs), 1.2 * longMs);
  for (let index = 1; index < samples.length; index++) {
    const gapMs = samples.t(index) - samples.t(index - 1);
    const isSilent =
      gapMs > quietMs || (gapMs > thresholds.stallMs && gapMs - pulse.clientMs(index - 1, index) > thresholds.stallMs);
    if (isSilent && Number.isFinite(gapMs) && !spansGap(track.gaps, samples.t(index - 1), samples.t(index)))
      silences.push(measure(scene, index));
  }
  return silences;
}
