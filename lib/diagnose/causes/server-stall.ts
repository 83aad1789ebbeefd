/**
 * The server stopped or ran slowly, and its clients ran on.
 *
 * Its own ticks, or the frames of its events, show that directly. Without them, most of its players falling silent
 * together does. A short hitch is not blamed for a silence that was far longer, and a cheat is measured against
 * the wall clock beforehand, so it cannot hide behind one.
 */
import { type DisputeJudge, type Judgement, mark, type SessionFile, strengthOf } from '../judge/judgement';
import { best, brief } from '../numbers';
import type { Dispute } from '../symptoms';
import { minuteOf } from '../windows';
import { amount, counted, duration } from '../words';

const AFTERMATH_MS = 1500;
const OUTLASTING_MS = 3000;
const SLIGHT_HITCH_MS = 400;
const OWN_SILENCE_MS = 1000;
const MIN_CROWD = 3;
/** Ticks that went on speak against it, so the crowd must be larger. */
const MIN_CROWD_DESPITE_TICKS = 5;

export function hasTicksAt({ serverWindows }: SessionFile, t: number): boolean {
  return serverWindows.some(({ minute }) => minute === minuteOf(t));
}

function judgement(
  file: SessionFile,
  parts: Pick<Judgement, 'summary' | 'strength' | 'facts' | 'marks' | 'isWeak'>,
): Judgement {
  return { cause: 'server-stall', origin: file.join ? `server ${file.join.server}` : undefined, ...parts };
}

export const serverHitch: DisputeJudge = (dispute, file) => {
  const { start, stall, pause, rttMs = 0, largestTiles } = dispute;
  const silence = stall ?? pause;
  const silentMs = silence ? silence.end - silence.start : 0;
  const hitches = file.serverWindows
    .flatMap(({ summary }) => summary.stalls ?? [])
    .filter((hitch) => {
      const hitchMs = hitch.end - hitch.start;
      if (stall) return Math.min(hitch.end, stall.end) - Math.max(hitch.start, stall.start) >= 0.4 * silentMs;
      return hitch.start <= start && start <= hitch.end + rttMs + Math.min(AFTERMATH_MS, 2 * hitchMs);
    });
  const queued =
    silence?.isBurst && !dispute.absent.includes('claim')
      ? `, then read ${counted(silence.bunched + 1, 'waiting move')} at once`
      : '';
  if (hitches.length > 0) {
    const hitch = best(hitches, (candidate) => candidate.end - candidate.start);
    const stallMs = hitch.end - hitch.start;
    return judgement(file, {
      summary: `The server froze for ${duration(stallMs)}${queued}.`,
      strength: Math.max(0.7, strengthOf(stallMs, 300)),
      facts: { stallMs, largestCorrectionTiles: largestTiles },
      marks: [mark(hitch.start, hitch.end, 'No server ticks')],
      isWeak: stallMs < SLIGHT_HITCH_MS && dispute.corrections === 1,
    });
  }
  if (!silence) return undefined;
  const hasTicks = hasTicksAt(file, silence.end);
  const crowd = file.crowdSilences.find((other) => other.start === silence.start);
  const isShared =
    crowd && crowd.silent >= (hasTicks ? MIN_CROWD_DESPITE_TICKS : MIN_CROWD) && crowd.silent > crowd.among / 2;
  if (!isShared && (hasTicks || silence.serverRan !== false)) return undefined;
  return judgement(file, {
    summary: isShared
      ? `Most of the server's players fell silent together for ${duration(silentMs)}${hasTicks ? ', while it kept ticking' : ''}.`
      : `The server reported nothing for ${duration(silentMs)}${queued}.`,
    strength: 0.75,
    facts: { stallMs: silentMs, largestCorrectionTiles: largestTiles },
    marks: [mark(silence.start, silence.end, 'Server silent')],
  });
};

export function slowServerAt(
  file: SessionFile,
  { start, end, frameRate, map, rttMs = 0 }: Dispute,
): Judgement | undefined {
  const stretch = file.serverWindows
    .flatMap(({ summary }) => summary.slow ?? [])
    .find((slow) => slow.start <= end && start <= slow.end + AFTERMATH_MS + rttMs);
  const tickRate = stretch?.tickRate ?? file.tickRateAt(start);
  const rate = stretch?.frameRate ?? (hasTicksAt(file, start) ? undefined : frameRate);
  if (!tickRate || !rate || rate >= file.thresholdsOn(map).slowServerShare * tickRate) return undefined;
  return judgement(file, {
    summary: `The server ran ${amount(rate)} of its ${amount(tickRate)} frames a second, so it and the client fell out of step.`,
    strength: Math.max(0.6, strengthOf(1 - rate / tickRate, 0.1)),
    facts: { framesPerSecond: brief(rate), tickRatePerSecond: tickRate },
    marks: [mark(stretch?.start ?? start, stretch?.end ?? end, 'Server behind its tick rate')],
  });
}

/** A long silence of the client's own is the better explanation, even on a slow server. */
export const slowServer: DisputeJudge = (dispute, file) => {
  const { stall } = dispute;
  return stall && stall.end - stall.start - stall.usualMs > OWN_SILENCE_MS ? undefined : slowServerAt(file, dispute);
};

/** The time that the server had fallen behind, in a slow stretch that lasted until about `t`. */
export function timeLostBefore({ serverWindows }: SessionFile, t: number): number {
  const stretch = serverWindows
    .flatMap(({ summary }) => summary.slow ?? [])
    .find(({ start, end }) => start <= t && Math.abs(t - end) <= AFTERMATH_MS);
  return stretch ? (stretch.end - stretch.start) * (1 - stretch.frameRate / stretch.tickRate) : 0;
}

/** Whether the corrections went on for seconds in which the server had no trouble. */
export function outlastsServerTrouble({ start, end, rttMs = 0 }: Dispute, { serverWindows }: SessionFile): boolean {
  const troubles = serverWindows
    .flatMap(({ summary }) => [...(summary.stalls ?? []), ...(summary.slow ?? [])])
    .filter((trouble) => trouble.start <= end && trouble.end + AFTERMATH_MS + rttMs >= start);
  let [calmMs, calmSince] = [0, start];
  for (const trouble of troubles.sort((one, other) => one.start - other.start)) {
    calmMs += Math.max(0, trouble.start - calmSince);
    calmSince = Math.max(calmSince, trouble.end + rttMs + Math.min(AFTERMATH_MS, 2 * (trouble.end - trouble.start)));
  }
  return troubles.length > 0 && calmMs + Math.max(0, end - calmSince) >= OUTLASTING_MS;
}
