/**
 * One side began to count frames anew, and the other did not.
 *
 * A counter went back by far more than reordered packets explain, and the two were still that far apart when the
 * corrections came. A reset on both sides leaves them level, and is not this.
 */
import { type DisputeJudge, mark } from '../judge/judgement';

const AFTERMATH_MS = 5000;

export const frameReset: DisputeJudge = (dispute, file) => {
  const { run, end, absent, framesAhead } = dispute;
  // Where a session's events carry no frame, only the ticks show the server's counter.
  const tickReset =
    framesAhead === undefined && !absent.includes('claim.clientFrame')
      ? file.serverWindows
          .flatMap(({ summary }) => summary.resets ?? [])
          .find((t) => t <= end && run.start <= t + AFTERMATH_MS)
      : undefined;
  const reset =
    dispute.frameReset ?? (tickReset && { t: tickReset, side: 'server', frames: undefined, isAtMapChange: false });
  if (!reset) return undefined;
  const { t, side, frames, isAtMapChange } = reset;
  return {
    cause: 'frame-reset',
    summary: `The ${side}'s frame counter went back${frames ? ` by ${Math.round(frames)}` : ''}${isAtMapChange ? ' at a map change' : ''}, and the ${side === 'client' ? 'server' : 'client'}'s did not.`,
    strength: isAtMapChange ? 0.95 : 0.8,
    facts: { side, frames },
    marks: [mark(t, t, `The ${side}'s frames reset`)],
  };
};
