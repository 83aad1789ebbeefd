import { area, extent, least, line, pointer, scaleLinear } from 'd3';
import { type ReactNode, useState } from 'react';
import type { EvidenceChart, Moment } from '@/lib/model/moment';
import { formatNumber, Muted, useSize } from '../ui';
import { Legend, TimeAxis, ValueAxis } from '../ui/chart';
import styles from './case.module.css';

type Point = EvidenceChart['points'][number];

interface ChartProps {
  chart: EvidenceChart;
  moment: Moment;
  /** Where the replay is. */
  playheadT: number;
  onSeek(t: number): void;
}

const MARGIN = { top: 8, right: 4, bottom: 20, left: 34 };

export function EvidenceChartPanel({ chart, moment, playheadT, onSeek }: ChartProps): ReactNode {
  const { title, unit, honestLabel, caption, points } = chart;
  const [ref, { width, height }] = useSize();
  const [hovered, setHovered] = useState<Point>();
  const [low = 0, high = 1] = extent(points.flatMap(({ player, honest }) => [player ?? 0, honest ?? 0]));
  const bottom = height - MARGIN.bottom;
  const x = scaleLinear([moment.start, moment.end], [MARGIN.left, width - MARGIN.right]);
  // Jitter just below zero is not worth a step of the axis.
  const y = scaleLinear([low < -high / 20 ? low : 0, high > low ? high : low + 1], [bottom, MARGIN.top]).nice(4);
  const lineOf = (side: 'player' | 'honest'): string =>
    line<Point>(
      ({ t }) => x(t),
      (point) => y(point[side] ?? 0),
    ).defined((point) => point[side] !== null)(points) ?? '';
  const excess = area<Point>(
    ({ t }) => x(t),
    ({ honest }) => y(honest ?? 0),
    ({ player, honest }) => y(Math.max(player ?? 0, honest ?? 0)),
  ).defined(({ player, honest }) => player !== null && honest !== null)(points);
  const pointAt = (t: number): Point | undefined => least(points, (point) => Math.abs(point.t - t));
  const shown = hovered ?? pointAt(playheadT);
  const legend = [
    { label: `This player: ${formatNumber(shown?.player, 1)}`, colour: 'var(--client)' },
    { label: `${honestLabel}: ${formatNumber(shown?.honest, 1)}`, colour: 'var(--ok)', dash: '4 3' },
  ];
  return (
    <figure className={styles.chart}>
      <header>
        <h2>
          {title} <Muted>{unit}</Muted>
        </h2>
        <Legend items={legend} />
      </header>
      <div ref={ref} className={styles.plot}>
        {width > 0 && (
          <svg
            width={width}
            height={height}
            role="img"
            aria-label={`${title} over time, in ${unit}`}
            onPointerMove={(event) => setHovered(pointAt(x.invert(pointer(event)[0])))}
            onPointerLeave={() => setHovered(undefined)}
            onPointerDown={(event) => onSeek(x.invert(pointer(event)[0]))}
          >
            <ValueAxis scale={y} left={MARGIN.left} right={width - MARGIN.right} />
            <TimeAxis scale={x} y={bottom} />
            <path d={excess ?? ''} fill="var(--verdict-cheat)" opacity={0.25} />
            <path d={lineOf('honest')} fill="none" stroke="var(--ok)" strokeWidth={1.5} strokeDasharray="5 4" />
            <path d={lineOf('player')} fill="none" stroke="var(--client)" strokeWidth={2} strokeLinejoin="round" />
            {hovered && <path d={`M${x(hovered.t)},${MARGIN.top}V${bottom}`} stroke="var(--border-strong)" />}
            {playheadT >= moment.start && playheadT <= moment.end && (
              <path d={`M${x(playheadT)},0V${bottom}`} stroke="var(--text)" />
            )}
          </svg>
        )}
      </div>
      <figcaption>{caption}</figcaption>
    </figure>
  );
}
