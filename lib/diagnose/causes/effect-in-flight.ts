/**
 * The server changed the rules, and corrected a claim that was made before the client could know.
 *
 * It holds only until the acknowledgement, or without one while the client is seen to keep to the old rule within
 * the grace. When most players meet it at ordinary latency, the game is enforcing effects too early.
 */
import { type DisputeJudge, mark } from '../judge/judgement';
import { duration, effectName, effectNoun } from '../words';

const AMID_MS = 2000;
const MIN_CORRECTIONS_ROUND = 6;

export const effectInFlight: DisputeJudge = (
  { inFlight, run, start, end, rttMs, largestTiles, map, corrections },
  file,
) => {
  if (!inFlight) return undefined;
  const { t, ackMs, kind } = inFlight;
  const latencyMs = ackMs ?? Math.max(rttMs ?? 0, (end - t) / 2);
  const heard =
    ackMs === undefined
      ? `it was still moving as before ${duration(end - t)} later`
      : `it was confirmed ${duration(ackMs)} later`;
  const summary = `The ${effectName(inFlight)} reached the client late: ${heard}${corrections > 0 ? ', and the player was pulled back meanwhile' : ''}.`;
  const isOrdinary = latencyMs <= file.thresholdsOn(map).ordinaryRttMs;
  return {
    cause: 'effect-in-flight',
    origin: effectNoun(inFlight),
    summary,
    strength: ackMs === undefined ? 0.75 : 0.9,
    facts: { effect: kind, ackMs, rttMs, correctedAfterMs: start - t, largestCorrectionTiles: largestTiles },
    marks: [mark(t, ackMs === undefined ? end : t + ackMs, `In flight: ${effectName(inFlight)}`)],
    // Corrections that began well before the effect, and went on well after it, are not its doing.
    isWeak: run.start < t - AMID_MS && run.end > end + AMID_MS && run.count >= MIN_CORRECTIONS_ROUND,
    ifShared: [
      {
        traits: [`late:${kind}`],
        isCounted: isOrdinary,
        revise: (who) => ({
          verdict: 'bug',
          summary: `${summary} Most players ${who} meet this on an ordinary connection, so the server enforces it too early.`,
        }),
      },
    ],
  };
};
