import { type ScaleLinear, scaleUtc } from 'd3';
import type { ReactNode } from 'react';
import { DAY_MS } from '@/lib/model/durations';
import { formatNumber } from '../format';
import { type TimeFormat, useTimeFormat } from '../time';
import styles from './chart.module.css';

export type Scale = ScaleLinear<number, number>;

const TIME_TICK_SPACING_PX = 90;
const LABEL_HALF_WIDTH_PX = 24;

/** Round times in the chosen zone. d3 knows only UTC and the browser's zone, so the range is shifted there and back. */
function timeTicks(scale: Scale, time: TimeFormat): { t: number; label: string }[] {
  const [start, end] = scale.domain();
  const [left, right] = scale.range();
  const shifted = scaleUtc([start + time.offsetMs(start), end + time.offsetMs(end)], [0, 1])
    .ticks(Math.max(2, (right - left) / TIME_TICK_SPACING_PX))
    .map(Number);
  const stepMs = shifted[1] - shifted[0];
  const style = stepMs < 1000 ? 'precise' : stepMs < 60_000 ? 'time' : 'minute';
  // d3 takes the nearest round step, which may be half of what was asked for.
  const isCrowded = scale(start + stepMs) - left < 7 * time.bare(start, style).length + 12;
  return shifted
    .filter((wallMs) => !isCrowded || Math.floor(wallMs / stepMs) % 2 === 0)
    .map((wallMs) => {
      const t = wallMs - time.offsetMs(wallMs - time.offsetMs(start));
      return { t, label: time.bare(t, wallMs % DAY_MS === 0 ? 'day' : style) };
    });
}

/** Labels below `y`, for a linear scale of Unix milliseconds. The zone is named in the left margin. */
export function TimeAxis({ scale, y, isMarginTaken }: { scale: Scale; y: number; isMarginTaken?: boolean }): ReactNode {
  const time = useTimeFormat();
  const [left, right] = scale.range();
  const zoneName = time.zoneName(scale.domain()[1]);
  const firstX = Math.max(
    left + (isMarginTaken ? LABEL_HALF_WIDTH_PX : 0),
    zoneName.length * 7 + LABEL_HALF_WIDTH_PX + 8,
  );
  return (
    <g className={styles.axis} transform={`translate(0,${y})`}>
      <text y={15}>{zoneName}</text>
      {timeTicks(scale, time)
        .filter(({ t }) => scale(t) >= firstX && scale(t) <= right - LABEL_HALF_WIDTH_PX)
        .map(({ t, label }) => (
          <g key={t} transform={`translate(${scale(t)},0)`}>
            <line y2={4} />
            <text y={15} textAnchor="middle">
              {label}
            </text>
          </g>
        ))}
    </g>
  );
}

interface AxisProps {
  scale: Scale;
  tickCount?: number;
  format?(value: number): string;
}

/** Labels to the left of `left`, with grid lines from there to `right`. */
export function ValueAxis(props: AxisProps & { left: number; right: number }): ReactNode {
  const { scale, left, right, tickCount = 4, format = formatNumber } = props;
  return (
    <g className={styles.axis}>
      {scale.ticks(tickCount).map((value) => (
        <g key={value} transform={`translate(0,${scale(value)})`}>
          <line x1={left} x2={right} />
          <text x={left - 6} dy="0.32em" textAnchor="end">
            {format(value)}
          </text>
        </g>
      ))}
    </g>
  );
}

/** Labels below `y`, for a scale of anything but time. */
export function BottomAxis({ scale, y, tickCount = 6, format = formatNumber }: AxisProps & { y: number }): ReactNode {
  return (
    <g className={styles.axis}>
      {scale.ticks(tickCount).map((value) => (
        <text key={value} x={scale(value)} y={y + 15} textAnchor="middle">
          {format(value)}
        </text>
      ))}
    </g>
  );
}
