/**
 * The client itself stopped for a while.
 *
 * Nothing was queued on the way: after the silence comes no burst, or one whose own clock jumps over it. The client
 * then either makes up the frames in one leap, or stays behind the server's.
 */
import { type DisputeJudge, type Judgement, mark, type SessionFile, strengthOf } from '../judge/judgement';
import type { Dispute, Silence } from '../symptoms';
import { duration } from '../words';

const MIN_PAUSE_MS = 700;

function judgement(silence: Silence, { largestTiles }: Dispute, { join }: SessionFile): Judgement {
  const { start, end, lostMs, hasMoved, clientPauseMs = 0 } = silence;
  const silentMs = end - start;
  const after = lostMs
    ? `it then ran ${duration(lostMs)} behind the server`
    : hasMoved || clientPauseMs > silentMs / 2
      ? 'it then caught up in one leap'
      : 'it then went on from where it had stopped';
  return {
    cause: 'client-stall',
    origin: join?.clientBuild === undefined ? undefined : `client build ${join.clientBuild}`,
    summary: `The player's game froze for ${duration(silentMs)}, with no sign of network trouble; ${after}.`,
    strength: Math.min(silence.clientPauseMs === undefined ? 0.6 : 1, strengthOf(silentMs, 400)),
    facts: {
      silenceMs: silentMs,
      clientPauseMs: silence.clientPauseMs,
      framesBehindMs: lostMs,
      largestCorrectionTiles: largestTiles,
    },
    marks: [mark(start, end, 'Client silent')],
  };
}

export const clientStall: DisputeJudge = (dispute, file) => {
  const { stall } = dispute;
  if (!stall) return undefined;
  const silentMs = stall.end - stall.start;
  const hasPaused = (stall.clientPauseMs ?? 0) > 0.6 * silentMs;
  // Lost or slowed packets leave no burst either, but the round trip shows them.
  const isLinkSlow = (stall.rttMs ?? 0) > Math.max(500, 0.6 * Math.min(silentMs, 4000));
  return (stall.isBurst ? hasPaused : !isLinkSlow) ? judgement(stall, dispute, file) : undefined;
};

export function beginsAfterPause({ pause, run }: Dispute): boolean {
  return !!pause && pause.end - pause.start >= MIN_PAUSE_MS && run.start >= pause.start;
}

/** A silence that may as well have been a rest, so every other cause comes first. */
export const clientPause: DisputeJudge = (dispute, file) =>
  dispute.pause && beginsAfterPause(dispute) ? judgement(dispute.pause, dispute, file) : undefined;
