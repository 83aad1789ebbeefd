/** Stage one for a server: when its ticks stopped, came too slowly, or began to count again. */
import type { TimeRange } from '../../model/page';
import { Field, RowKind, type Rows } from '../../wire/rows';
import type { Thresholds } from '../config';
import { median, runsOf } from '../numbers';
import type { ServerSummary } from '../symptoms';
import { minuteOf } from '../windows';
import { spansGap } from './track';

interface ServerSurroundings {
  gaps: TimeRange[];
  tickRate: number | undefined;
  thresholds: Thresholds;
}

/** From one tick to the next. `frames` is NaN without frame numbers. */
interface Interval extends TimeRange {
  frames: number;
  durationMs: number;
}

const SLOW_SPAN_MS = 2000;
/** Without frame numbers, ticks this sparse are taken as a sample of the frames. */
const SAMPLED_TICKS_SHARE = 0.3;
const MIN_RUSHED_TICKS = 3;
const MAX_STALLS = 40;

function intervalsOf(rows: Rows, gaps: TimeRange[]): Interval[] {
  const intervals: Interval[] = [];
  for (let index = 0, last = -1; index < rows.length; index++) {
    // The time for which a process was down is no stall.
    if (rows.event(index)?.type === 'server') last = -1;
    if (rows.kind(index) !== RowKind.Tick) continue;
    const end = rows.time(index);
    if (last >= 0 && !spansGap(gaps, rows.time(last), end)) {
      const frames = rows.get(index, Field.Frame) - rows.get(last, Field.Frame);
      intervals.push({ start: rows.time(last), end, frames, durationMs: rows.get(index, Field.DurationMs) });
    }
    last = index;
  }
  return intervals;
}

function slowStretches(
  intervals: Interval[],
  stallMs: number,
  { tickRate, thresholds }: ServerSurroundings,
): ServerSummary['slow'] {
  if (!tickRate) return [];
  const steady = intervals.filter(({ start, end, frames }) => end - start <= stallMs && !(frames < 0));
  const spans = runsOf(
    steady,
    (last, next, run) => last.end === next.start && next.start - run[0].start < SLOW_SPAN_MS,
  );
  const slow = spans.flatMap((span) => {
    const [{ start }, { end }] = [span[0], span[span.length - 1]];
    const frameRate =
      (span.reduce((total, { frames }) => total + (Number.isNaN(frames) ? 1 : frames), 0) * 1000) / (end - start);
    const isCounted =
      !Number.isNaN(span[0].frames) ||
      span[0].durationMs > 1000 / tickRate ||
      frameRate > SAMPLED_TICKS_SHARE * tickRate;
    const isSlow = end - start >= SLOW_SPAN_MS / 2 && frameRate < thresholds.slowServerShare * tickRate;
    return isCounted && isSlow ? { start, end, frameRate } : [];
  });
  // The frames that it then makes up in a rush leave its clients as far behind.
  const caughtUpAt = (end: number): number => {
    const isRushed = (one: Interval): boolean => one.end - one.start < (500 * (one.frames || 1)) / tickRate;
    const rush = steady.filter((interval) => interval.start >= end && isRushed(interval));
    const [first] = runsOf(rush, (last, next) => next.start - last.end < stallMs);
    return first?.length >= MIN_RUSHED_TICKS && first[0].start <= end + SLOW_SPAN_MS
      ? first[first.length - 1].end
      : end;
  };
  return runsOf(slow, (last, next) => next.start - last.end <= SLOW_SPAN_MS).map((run) => ({
    start: run[0].start,
    end: caughtUpAt(run[run.length - 1].end),
    frameRate: Number(median(run.map(({ frameRate }) => frameRate)).toPrecision(3)),
    tickRate,
  }));
}

/** Nothing for a minute without ticks. A stall belongs to the minute in which it ends. */
export function measureServer(rows: Rows, minute: number, surroundings: ServerSurroundings): ServerSummary | undefined {
  const intervals = intervalsOf(rows, surroundings.gaps);
  const own = intervals.filter(({ end }) => minuteOf(end) === minute);
  if (own.length === 0) return undefined;
  const { tickRate, thresholds } = surroundings;
  const usualMs = Math.max(median(intervals.map(({ start, end }) => end - start)), tickRate ? 1000 / tickRate : 0);
  const stallMs = usualMs + Math.max(thresholds.stallMs, usualMs);
  const lengthOf = ({ start, end }: TimeRange): number => end - start;
  const stalls = own
    .filter((interval) => lengthOf(interval) > stallMs)
    .sort((one, other) => lengthOf(other) - lengthOf(one))
    .slice(0, MAX_STALLS)
    .map(({ start, end }) => ({ start, end }));
  const slow = slowStretches(intervals, 2 * stallMs, surroundings)?.filter(
    ({ start, end }) => minuteOf(start) <= minute && minute <= minuteOf(end),
  );
  const resets = own.filter(({ frames }) => frames < 0).map(({ end }) => end);
  const frameMs = median(intervals.map((interval) => lengthOf(interval) / (interval.frames > 0 ? interval.frames : 1)));
  return {
    ...(!tickRate && frameMs > 0 && Number.isFinite(frameMs) && { frameMs: Number(frameMs.toPrecision(2)) }),
    ...(stalls.length > 0 && { stalls }),
    ...(slow?.length && { slow }),
    ...(resets.length > 0 && { resets: resets.slice(0, MAX_STALLS) }),
  };
}
