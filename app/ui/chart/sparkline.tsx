import { area, line, max, scaleLinear } from 'd3';
import type { ReactNode } from 'react';
import styles from './chart.module.css';

interface SparklineProps {
  label: string;
  /** `null` is no data, and leaves a gap. */
  values: readonly (number | null)[];
  /** Give rows the same one, so that they can be compared. */
  top?: number;
  colour?: string;
  width?: number;
  height?: number;
}

export function Sparkline(props: SparklineProps): ReactNode {
  const { label, values, colour = 'var(--correction)', width = 120, height = 22 } = props;
  const x = scaleLinear([0, Math.max(1, values.length - 1)], [0, width]);
  const y = scaleLinear([0, props.top || max(values, (value) => value) || 1], [height - 1, 1]);
  const isKnown = (value: number | null): boolean => value !== null;
  const xOf = (_: unknown, at: number): number => x(at);
  const yOf = (value: number | null): number => y(value ?? 0);
  return (
    <svg className={styles.sparkline} width={width} height={height} role="img" aria-label={label}>
      <path d={`M0,${y(0)}H${width}`} stroke="var(--border)" />
      <path d={area(xOf, y(0), yOf).defined(isKnown)(values) ?? ''} fill={colour} opacity={0.16} />
      <path
        d={line(xOf, yOf).defined(isKnown)(values) ?? ''}
        fill="none"
        stroke={colour}
        strokeWidth={1.4}
        strokeLinecap="round"
        strokeLinejoin="round"
      />
    </svg>
  );
}
