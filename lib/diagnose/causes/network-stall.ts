/**
 * Claims were held up on the way, and then came together.
 *
 * Each of them is an ordinary step, and the client's own clocks run evenly through the silence, so they were sent
 * on time. A client that only pretends to lag gains nothing by it: its time budget is checked first.
 */
import { type DisputeJudge, mark, type SessionFile, strengthOf } from '../judge/judgement';
import { amount, duration, speedUnit } from '../words';
import { hasTicksAt } from './server-stall';

const MIN_JITTER_MS = 40;
/** Servers commonly refuse a frame that is older than this. */
const FRAME_WINDOW_MS = 1800;

function originOf({ join }: SessionFile): string | undefined {
  return join?.network === undefined ? undefined : `network ${join.network}`;
}

export const networkStall: DisputeJudge = ({ stall, limit, largestTiles }, file) => {
  if (!stall) return undefined;
  const { start, end, bunched, netSpeed, isBurst, rttMs } = stall;
  const silentMs = end - start;
  const meanwhile = hasTicksAt(file, end) || stall.serverRan ? ' while the server kept ticking' : '';
  const after = bunched > 0 && isBurst ? `then ${bunched + 1} at once` : 'then the player was further on';
  const speed = `net speed ${amount(netSpeed)}${limit === undefined ? '' : ` of ${amount(limit)}`} ${speedUnit(file.join)}`;
  return {
    cause: 'network-stall',
    origin: originOf(file),
    summary: `No packets for ${duration(silentMs)}${meanwhile}, ${after}; ${speed}.`,
    strength: Math.min(meanwhile ? 1 : 0.7, strengthOf(silentMs, 300)),
    facts: {
      silenceMs: silentMs,
      claimsAtOnce: bunched + 1,
      netTilesPerSecond: netSpeed,
      limitTilesPerSecond: limit,
      rttMs,
      largestCorrectionTiles: largestTiles,
    },
    marks: [mark(start, end, 'No packets')],
  };
};

/** No one silence stands out, but the corrected claim came early, or far too late. */
export const unevenLatency: DisputeJudge = (
  { start, earlyMs = 0, framesAhead = 0, frameMs = 0, rttMs, shape, absent, run },
  file,
) => {
  const behindMs = -framesAhead * frameMs;
  const common = { cause: 'network-stall', origin: originOf(file), strength: 0.4, isWeak: true } as const;
  if (behindMs > FRAME_WINDOW_MS && (rttMs ?? 0) > behindMs / 2) {
    const summary = `The player's moves reached the server ${duration(behindMs)} late, on a ping of ${duration(rttMs ?? 0)}.`;
    return {
      ...common,
      summary,
      facts: { behindMs, rttMs },
      marks: [mark(start - behindMs, start, 'Move on its way')],
    };
  }
  // A server that runs the client's commands again does not mind when they come.
  if (!absent.includes('claim.expected')) return undefined;
  // Jitter passes, and does not hold a player at one spot.
  if (shape?.isStuck && run.end - run.start > FRAME_WINDOW_MS + (rttMs ?? 0)) return undefined;
  if (earlyMs < MIN_JITTER_MS || (shape && shape.behindShare > 0.5) || Math.min(...(shape?.errorsMs ?? []), 1e9) > 1e8)
    return undefined;
  if (shape?.extrasMs.some((extraMs) => extraMs > earlyMs) || shape?.strideRatio) return undefined;
  const summary = `The connection was uneven: a step of normal length arrived ${duration(earlyMs)} early, so it looked too fast.`;
  return { ...common, summary, facts: { earlyMs, rttMs }, marks: [mark(start - earlyMs, start, 'Step arrived early')] };
};
