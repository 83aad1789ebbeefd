/**
 * Compares the client's clocks with the server's. Delay only ever makes a client look behind, so everything here
 * reads the highest lead: a new high is time that the client cannot have had.
 */
import { Field } from '../../wire/rows';
import { brief, median, shareOf } from '../numbers';
import type { ClockOffence, ClockTrend, Dispute, WindowSummary } from '../symptoms';
import type { ClientClock } from './pulse';
import type { Scene } from './scene';
import { isAccepted } from './speed';
import { type Correction, spansGap } from './track';

const MIN_FAST_MS = 2500;
/** A latency that falls can raise the lead by about this much, so a smaller gain must be slow and steady. */
const LATENCY_FALL_MS = 3000;
const MIN_SLOW_GAIN_MS = 8000;
const RECORD_REST_MS = 5000;
const TREND_BUCKETS = 8;
const MIN_TREND_MS = 8000;
const MIN_TREND_GAIN_MS = 20;
const MIN_STAIR_MS = 60;
const MAP_CHANGE_MS = 5000;

interface Lead {
  t: number;
  leadMs: number;
}

interface LeadRecord extends Lead {
  index: number;
}

function offenceOf(scene: Scene, clock: ClientClock, records: LeadRecord[]): ClockOffence | undefined {
  const { samples } = scene.pulse;
  const [first, last] = [records[0], records[records.length - 1]];
  const [gainMs, spanMs] = [last.leadMs - first.leadMs, last.t - first.t];
  const netGainMs = gainMs - Math.max(0, (scene.rttAt(first.t) ?? 0) - (scene.rttAt(last.t) ?? 0));
  if (netGainMs < scene.thresholds.clockGainMs || !scene.overlapsWindow({ start: first.t, end: last.t }))
    return undefined;
  const framesAhead = samples.get(last.index, Field.ClientFrame) - samples.get(last.index, Field.Frame);
  const isAhead = framesAhead * (scene.frameMs ?? NaN) > gainMs / 2;
  if (spanMs < (netGainMs >= LATENCY_FALL_MS || isAhead ? MIN_FAST_MS : MIN_SLOW_GAIN_MS)) return undefined;
  if (netGainMs < LATENCY_FALL_MS && framesAhead <= 0) return undefined;
  const leadAt = (share: number): number =>
    (records.findLast(({ t }) => t <= first.t + share * spanMs) ?? first).leadMs;
  const gains = [leadAt(1 / 3) - first.leadMs, leadAt(2 / 3) - leadAt(1 / 3), last.leadMs - leadAt(2 / 3)];
  if (gains.some((gain) => gain < 0.12 * gainMs)) return undefined;

  const speeds: number[] = [];
  for (let index = first.index + 1; index <= last.index; index++) {
    if (scene.stepLength(index) > 0) speeds.push((scene.stepLength(index) * 1000) / scene.pulse.turnMs(index));
  }
  const rate = 1 + gainMs / spanMs;
  const [speed, limit] = [median(speeds) * rate, scene.rules.walkingLimitAt(last.t)];
  return {
    type: 'clock',
    ...scene.located(first.t, last.t, last.t, samples.point(first.index)),
    isAccepted: isAccepted(scene, last.t, samples.point(last.index), 1),
    rttMs: scene.rttAt(last.t),
    clock: clock.name,
    rate: brief(rate),
    gainMs: brief(gainMs),
    spanMs,
    leadMs: Math.round(last.leadMs),
    ...(Number.isFinite(speed) && { speed: brief(speed) }),
    ...(Number.isFinite(limit) && { limit }),
    ...(clock.name === 'clientFrame' && !scene.isTickRateDeclared && { isRateAssumed: true }),
  };
}

function fastStretches(scene: Scene, clock: ClientClock): ClockOffence[] {
  const { pulse, thresholds, track } = scene;
  const { samples } = pulse;
  const offences: ClockOffence[] = [];
  let records: LeadRecord[] = [];
  let [highestMs, highestAt, excessMs, peakMs, peak] = [-Infinity, 0, 0, 0, 0];
  function close(): void {
    const offence = peakMs > thresholds.clockGainMs / 3 && offenceOf(scene, clock, records.slice(0, peak + 1));
    if (offence) offences.push(offence);
    records = [];
    excessMs = peakMs = peak = 0;
  }
  for (let index = 0; index < samples.length; index++) {
    const t = samples.t(index);
    const leadMs = pulse.leadMs(index, clock);
    const stepMs =
      index === 0 ? 0 : (samples.get(index, clock.field) - samples.get(index - 1, clock.field)) * clock.unitMs;
    const isLeap = leadMs - highestMs > 1000 + 10 * pulse.usualMs;
    if (stepMs < -1000 || isLeap || (index > 0 && spansGap(track.gaps, samples.t(index - 1), t))) {
      close();
      highestMs = -Infinity;
    }
    if (!(leadMs >= highestMs - 0.5)) continue;
    if (peakMs === 0 && highestMs > -Infinity) {
      // Jitter makes highs rare, so a rise begins at the claim before, not at the last high.
      highestAt = samples.t(index - 1);
      records = [{ index: index - 1, t: highestAt, leadMs: highestMs }];
    }
    excessMs += leadMs - highestMs - thresholds.clockToleranceShare * (t - highestAt);
    if (
      !(excessMs > 0 && highestMs > -Infinity) ||
      (peakMs > 0 && t - records[peak].t > RECORD_REST_MS + 3 * pulse.usualMs && excessMs <= peakMs)
    )
      close();
    records.push({ index, t, leadMs });
    if (excessMs > peakMs) [peakMs, peak] = [excessMs, records.length - 1];
    highestMs = Math.max(highestMs, leadMs);
    highestAt = t;
  }
  close();
  return offences;
}

export function clockOffences(scene: Scene): ClockOffence[] {
  return scene.pulse.clocks.flatMap((clock) => fastStretches(scene, clock));
}

export function highestLeads({ pulse, window, isTickRateDeclared }: Scene): WindowSummary['lead'] {
  const [first, last] = [pulse.samples.indexBefore(window.start) + 1, pulse.samples.indexBefore(window.end)];
  const [byTime, byFrames] = (['clientT', 'clientFrame'] as const).map((name) => {
    // An assumed frame rate differs from window to window, and their leads could not be compared.
    const clock = pulse.clocks.find((known) => known.name === name && (name === 'clientT' || isTickRateDeclared));
    let highestMs = -Infinity;
    for (let index = first; clock && index <= last; index++)
      if (pulse.leadMs(index, clock) > highestMs) highestMs = pulse.leadMs(index, clock);
    return Number.isFinite(highestMs) ? Math.round(highestMs) : null;
  });
  return byTime === null && byFrames === null ? undefined : [byTime, byFrames];
}

/** The median slope between the points, if nearly all pairs agree on its sign. */
export function trendOfLeads(points: readonly Lead[]): ClockTrend | undefined {
  const slopes = points.flatMap((one, place) =>
    points.slice(place + 1).map((other) => (other.leadMs - one.leadMs) / (other.t - one.t)),
  );
  if (points.length < 3) return undefined;
  const slope = median(slopes);
  const spanMs = points[points.length - 1].t - points[0].t;
  const isClear =
    shareOf(slopes, (other) => other / slope > 0.3 && other / slope < 3) >= 0.7 &&
    Math.abs(slope * spanMs) >= MIN_TREND_GAIN_MS;
  return isClear ? { rate: Number((1 + slope).toPrecision(7)), gainMs: brief(slope * spanMs), spanMs } : undefined;
}

/** The highest lead of each of a few equal stretches; none where the time is too short to show a trend. */
function highsOver({ pulse }: Scene, clock: ClientClock, start: number, end: number): Lead[] {
  const { samples } = pulse;
  const [first, last] = [samples.indexAt(start) + 1, samples.indexAt(end)];
  if (last <= first || samples.t(last) - samples.t(first) < MIN_TREND_MS) return [];
  const bucketMs = (samples.t(last) - samples.t(first) + 1) / TREND_BUCKETS;
  const highs = new Map<number, Lead>();
  for (let index = first; index <= last; index++) {
    const point = { t: samples.t(index), leadMs: pulse.leadMs(index, clock) };
    const bucket = Math.floor((point.t - samples.t(first)) / bucketMs);
    if (point.leadMs > (highs.get(bucket)?.leadMs ?? -Infinity)) highs.set(bucket, point);
  }
  return highs.size >= TREND_BUCKETS / 2 ? [...highs.values()] : [];
}

/**
 * A server reads claims once a frame, so with long frames a drift shows as a stair or two. A fall in latency would too,
 * but it does not put the client's frames ahead of the server's.
 */
function stairsOver(scene: Scene, clock: ClientClock, t: number): ClockTrend | undefined {
  const highs = highsOver(scene, clock, -Infinity, t);
  if (highs.length === 0 || !(framesAheadAt(scene, scene.track.claims.indexAt(t)) >= 1)) return undefined;
  const [gainMs, spanMs] = [highs[highs.length - 1].leadMs - highs[0].leadMs, t - scene.pulse.samples.t(0)];
  const isRising = highs.slice(1).every(({ leadMs }, place) => leadMs > highs[place].leadMs - MIN_TREND_GAIN_MS);
  const isStairs = isRising && gainMs >= MIN_STAIR_MS && gainMs < 2.5 * (scene.frameMs ?? NaN);
  return isStairs ? { rate: Number((1 + gainMs / spanMs).toPrecision(4)), gainMs: brief(gainMs), spanMs } : undefined;
}

/** A correction may set the client's clock right, so the time since the one before is tried too. */
export function clockTrend(scene: Scene, start: number, end: number): ClockTrend | undefined {
  const sinceLast = scene.track.corrections.findLast(({ t }) => t < start)?.t;
  const clocks = scene.pulse.clocks.filter(
    ({ name }) => name === 'clientT' || scene.isTickRateDeclared || scene.frameMs,
  );
  for (const clock of clocks.toReversed()) {
    const trend =
      trendOfLeads(highsOver(scene, clock, -Infinity, end)) ??
      trendOfLeads(highsOver(scene, clock, (sinceLast ?? -Infinity) + (scene.rttAt(start) ?? 0) + 500, start));
    if (trend) return trend;
  }
  return clocks.length > 0 ? stairsOver(scene, clocks[clocks.length - 1], start) : undefined;
}

/** The client's frame less the server's, at a claim. */
export function framesAheadAt({ track: { claims, positions } }: Scene, claim: number): number {
  if (claim < 0) return NaN;
  const frame = claims.get(claim, Field.Frame);
  const at = positions.indexAt(claims.t(claim));
  return (
    claims.get(claim, Field.ClientFrame) - (Number.isNaN(frame) && at >= 0 ? positions.get(at, Field.Frame) : frame)
  );
}

/** A frame counter that went back on one side only, and was still out when these corrections came. */
export function frameReset(scene: Scene, corrections: readonly Correction[]): Dispute['frameReset'] {
  const { claims, positions, stays } = scene.track;
  const frameMs = scene.frameMs ?? 50;
  const last = corrections[corrections.length - 1];
  if (!claims.has(Field.ClientFrame)) return undefined;
  const isAtMapChange = (t: number): boolean =>
    stays.some(({ since }) => Math.abs(t - since) <= MAP_CHANGE_MS + (scene.rttAt(t) ?? 0));
  const skewAt = (claim: number): number => {
    const ahead = framesAheadAt(scene, claim);
    return Number.isNaN(ahead) && claim >= 0 ? claims.get(claim, Field.ClientFrame) - claims.t(claim) / frameMs : ahead;
  };
  const counters = [
    { side: 'client', samples: claims, field: Field.ClientFrame },
    { side: 'server', samples: claims.has(Field.Frame) ? claims : positions, field: Field.Frame },
  ] as const;
  for (const { side, samples, field } of counters) {
    for (let index = samples.indexAt(last.t); index > 0; index--) {
      const [t, before] = [samples.t(index), samples.get(index - 1, field)];
      const frames = before - samples.get(index, field);
      if (
        !(
          frames >= 3 &&
          (frames > before / 2 || frames * frameMs > 5000 || (isAtMapChange(t) && frames * frameMs > 1000))
        )
      )
        continue;
      const skewBefore = skewAt(claims.indexBefore(t));
      const isOut = ({ claim, t: at }: Correction): boolean =>
        at >= t && !(Math.abs(skewAt(claim) - skewBefore) < frames / 2);
      if (corrections.some(isOut)) return { t, side, frames, isAtMapChange: isAtMapChange(t) };
    }
  }
  // The reset itself may lie before the context, where only the map change still stands.
  const ahead = framesAheadAt(scene, last.claim);
  const [{ since }] = stays.length > 1 ? stays.slice(-1) : [{ since: Infinity }];
  const isSteady = Math.abs(ahead - framesAheadAt(scene, 0)) * frameMs < 2000;
  if (!(since < claims.t(0) && isSteady && Math.abs(ahead) * frameMs > 5000)) return undefined;
  return { t: since, side: ahead < 0 ? 'client' : 'server', frames: Math.abs(ahead), isAtMapChange: true };
}
