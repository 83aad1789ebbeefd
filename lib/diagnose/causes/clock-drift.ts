/**
 * The client's clock runs a little fast or slow, and the error has grown until the server minds.
 *
 * The lead must change steadily, which jitter does not do, and by less than the tolerance, beyond which it is a
 * hack. Every clock drifts a little, so a slight drift is blamed only once the client's frames are ahead.
 */
import { MINUTES_BEFORE_CHAPTER } from '../judge/chapters';
import { type DisputeJudge, type Judgement, mark, type SessionFile } from '../judge/judgement';
import { trendOfLeads } from '../measure/clocks';
import type { ClockTrend, Dispute } from '../symptoms';
import { minuteOf, windowOf } from '../windows';
import { duration, percent } from '../words';

const CLEAR_DRIFT = 0.0015;
const SLIGHT_DRIFT = 0.0001;

/** Over whole minutes, where the drift is too slow to show within one, or the server's frames too coarse. */
function longTrend({ windows }: SessionFile, t: number): ClockTrend | undefined {
  const own = minuteOf(t);
  // A correction may set the clock right, so the minutes before it are tried alone first.
  for (const last of [own - 1, own, own + 1]) {
    const recent = windows.filter(({ minute }) => minute <= last && minute >= own - MINUTES_BEFORE_CHAPTER);
    for (const clock of [0, 1]) {
      const trend = trendOfLeads(
        recent.flatMap(({ minute, summary: { lead } }) =>
          lead?.[clock] == null ? [] : { t: windowOf(minute).end, leadMs: lead[clock] },
        ),
      );
      if (trend) return trend;
    }
  }
  return undefined;
}

function judgement(
  { start, end, framesAhead, map }: Dispute,
  trend: ClockTrend | undefined,
  file: SessionFile,
  least: number,
): Judgement | undefined {
  const drift = Math.abs((trend?.rate ?? 1) - 1);
  if (!trend || drift < least || drift > 1.5 * file.thresholdsOn(map).clockToleranceShare) return undefined;
  const { rate, gainMs, spanMs } = trend;
  return {
    cause: 'clock-drift',
    summary: `The client's clock runs ${percent(drift)} ${rate > 1 ? 'fast' : 'slow'}: it ${rate > 1 ? 'gained' : 'lost'} ${duration(Math.abs(gainMs))} in ${duration(spanMs)}.`,
    strength: least === CLEAR_DRIFT ? 0.85 : 0.6,
    facts: { clockRate: rate, gainMs, spanMs, framesAhead },
    marks: [mark(Math.min(start, end - spanMs), end, 'Clock drifting')],
  };
}

export const clockDrift: DisputeJudge = (dispute, file) => {
  const { clock, framesAhead, frameMs = 50, start } = dispute;
  const trend = clock ?? longTrend(file, start);
  if (!trend) return undefined;
  const isOut = framesAhead !== undefined && (trend.rate > 1 ? framesAhead >= 1 : framesAhead * frameMs < -1500);
  if (isOut) return judgement(dispute, trend, file, SLIGHT_DRIFT);
  return trend.gainMs >= (framesAhead === undefined ? 1 : 2) * frameMs
    ? judgement(dispute, trend, file, CLEAR_DRIFT)
    : undefined;
};

/** When nothing else fits, a clock that plainly drifts is the likeliest reason. */
export const faintClockDrift: DisputeJudge = (dispute, file) =>
  judgement(dispute, dispute.clock ?? longTrend(file, dispute.start), file, CLEAR_DRIFT / 2);
