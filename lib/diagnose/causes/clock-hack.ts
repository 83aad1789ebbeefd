/**
 * The client's clock ran fast by far more than any crystal does.
 *
 * Delay makes a client look behind, and its end only restores a lead that the client had before. So the gain counts
 * from the highest lead of the session, less any fall in the round trip, and must be spread evenly over seconds,
 * which a clock that is set once is not.
 */
import { mark, type OffenceJudge, strengthOf } from '../judge/judgement';
import { minuteOf } from '../windows';
import { amount, duration, percent, speedUnit } from '../words';
import { sharedFault } from './limit-too-low';
import { notServerStall, notShared } from './ruled-out';

/** A lead that ends further below the earlier high than this follows a reset of the clock. */
const REGAINED_MS = 3000;

export const clockHack: OffenceJudge<'clock'> = (offence, file) => {
  const { start, end, rate, gainMs, leadMs, clock, speed, limit, isRateAssumed, rttMs } = offence;
  const earlier = file.windows
    .filter(({ minute }) => minute < minuteOf(start))
    .map(({ summary }) => summary.lead?.[clock === 'clientT' ? 0 : 1]);
  if (earlier.some((highMs) => highMs != null && leadMs < highMs + gainMs / 2 && leadMs > highMs - REGAINED_MS))
    return undefined;
  const thresholds = file.thresholdsOn(offence.map);
  // Frames that outrun an undeclared rate may only show that the server is slow, unless the player is too fast as well.
  if (isRateAssumed && !(speed && limit && speed > limit * (1 + thresholds.speedToleranceShare))) return undefined;

  const moving = speed && limit ? `, moving at ${amount(speed)} of ${amount(limit)} ${speedUnit(file.join)}` : '';
  const what = `The client's clock ran at ${rate.toFixed(2)} times real time for ${duration(end - start)}, gaining ${duration(gainMs)}${moving}.`;
  return {
    cause: 'clock-hack',
    summary: what,
    strength: strengthOf(gainMs, thresholds.clockGainMs),
    facts: { clock, clockRate: rate, gainMs, speedTilesPerSecond: speed, limitTilesPerSecond: limit, rttMs },
    marks: [mark(start, end, 'Clock running fast')],
    ruledOut: [
      {
        cause: 'network-stall',
        reason:
          'Lag can only make a clock look slow. This one got further ahead than it had ever been, and kept gaining.',
      },
      {
        cause: 'clock-drift',
        reason: `It ran ${percent(rate - 1)} fast, and real clocks stay within ${percent(thresholds.clockToleranceShare)}.`,
      },
      notServerStall(file, offence),
      notShared('speed-mismatch', 'had a fast clock', file),
    ],
    ifShared: [{ traits: ['clock'], revise: (who) => sharedFault(what, who, 'client clocks') }],
  };
};
