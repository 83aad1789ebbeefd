import { area, line } from 'd3';
import { type ReactNode, useId } from 'react';
import type { Scale } from './axes';
import styles from './chart.module.css';
import type { LegendItem } from './legend';

export interface ChartSeries extends LegendItem {
  colour: string;
  /** One for each step; `null` where nothing measured it. */
  values: (number | null)[];
}

/** Something that happened at a time, drawn as a line across the chart. */
export interface ChartNote {
  t: number;
  text: string;
  /** By default a line. A label is written beside it where there is room; a pin is only a notch at the top. */
  look?: 'label' | 'pin';
}

export interface PlotProps {
  series: ChartSeries[];
  /** From a step's number to its left edge. */
  xOfStep: Scale;
  y: Scale;
}

const NOTE_CHARACTER_PX = 6.2;
const MAX_NOTE_CHARACTERS = 44;

export function StackedBars({ series, xOfStep, y }: PlotProps): ReactNode {
  const stepPx = xOfStep(1) - xOfStep(0);
  const widthPx = stepPx - Math.min(2, stepPx * 0.18);
  const tops: number[] = [];
  return series.map(({ label, colour, values }) => {
    const bars = values.map((value, at) => {
      if (!value) return '';
      const base = tops[at] ?? 0;
      tops[at] = base + value;
      // A single correction among thousands must still show.
      return `M${xOfStep(at)},${y(base)}h${widthPx}v${Math.min(-1, y(base + value) - y(base))}h${-widthPx}z`;
    });
    return <path key={label} d={bars.join('')} fill={colour} stroke="var(--surface)" strokeWidth={0.5} />;
  });
}

export function Lines({ series, xOfStep, y }: PlotProps): ReactNode {
  const isKnown = (value: number | null): boolean => value !== null;
  const xOf = (_: unknown, at: number): number => xOfStep(at + 0.5);
  const yOf = (value: number | null): number => y(value ?? 0);
  return series.map(({ label, colour, dash, values }) => {
    const isAlone = (at: number): boolean => values[at] !== null && values[at - 1] == null && values[at + 1] == null;
    const dots = values.map((value, at) => (isAlone(at) ? `M${xOf(value, at)},${yOf(value)}h0` : ''));
    return (
      <g key={label} fill="none" stroke={colour} strokeLinecap="round" strokeLinejoin="round">
        {series.length === 1 && (
          <path d={area(xOf, y(0), yOf).defined(isKnown)(values) ?? ''} fill={colour} stroke="none" opacity={0.12} />
        )}
        <path d={line(xOf, yOf).defined(isKnown)(values) ?? ''} strokeWidth={1.5} strokeDasharray={dash} />
        <path d={dots.join('')} strokeWidth={4} />
      </g>
    );
  });
}

/** Hatches the steps without data, which would otherwise look like zero. */
export function Missing({ missing, xOfStep, y }: Omit<PlotProps, 'series'> & { missing: boolean[] }): ReactNode {
  const id = useId();
  const [bottom, top] = y.range();
  const runs = missing.flatMap((isMissing, first) => {
    if (!isMissing || missing[first - 1]) return [];
    const next = missing.indexOf(false, first);
    return { first, left: xOfStep(first), right: xOfStep(next < 0 ? missing.length : next) };
  });
  return (
    <g>
      <pattern id={id} width={7} height={7} patternUnits="userSpaceOnUse" patternTransform="rotate(45)">
        <path d="M1,0V7" className={styles.missing} />
      </pattern>
      {runs.map(({ first, left, right }) => (
        <g key={first} className={styles.axis}>
          <rect x={left} y={top} width={right - left} height={bottom - top} fill={`url(#${id})`} />
          {right - left > 70 && (
            <text x={(left + right) / 2} y={(top + bottom) / 2} textAnchor="middle">
              No data
            </text>
          )}
        </g>
      ))}
    </g>
  );
}

export function Notes({ notes, x, y }: { notes: ChartNote[]; x: Scale; y: Scale }): ReactNode {
  const [bottom, top] = y.range();
  const [left, right] = x.range();
  const shown = notes.filter(({ t }) => x(t) >= left && x(t) <= right);
  let freeFrom = left;
  const labels = shown.flatMap(({ t, text, look }) => {
    const label = text.length > MAX_NOTE_CHARACTERS ? `${text.slice(0, MAX_NOTE_CHARACTERS)}…` : text;
    const widthPx = label.length * NOTE_CHARACTER_PX;
    const isOnLeft = x(t) + 4 + widthPx > right;
    const from = isOnLeft ? x(t) - 4 - widthPx : x(t) + 4;
    if (look !== 'label' || from < freeFrom) return [];
    freeFrom = from + widthPx + 8;
    return (
      <text
        key={t}
        className={styles.noteLabel}
        x={isOnLeft ? x(t) - 4 : from}
        y={top + 12}
        textAnchor={isOnLeft ? 'end' : 'start'}
      >
        {label}
      </text>
    );
  });
  const columnsOf = (isPin: boolean): number[] => [
    ...new Set(shown.filter(({ look }) => (look === 'pin') === isPin).map(({ t }) => Math.round(x(t)) + 0.5)),
  ];
  return (
    <g>
      <path
        className={styles.note}
        d={columnsOf(false)
          .map((column) => `M${column},${top}V${bottom}`)
          .join('')}
      />
      <path
        fill="var(--text-muted)"
        d={columnsOf(true)
          .map((column) => `M${column},${top}l-3,-5h6z`)
          .join('')}
      />
      {labels}
    </g>
  );
}
