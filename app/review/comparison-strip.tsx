import { scaleLinear } from 'd3';
import type { ReactNode } from 'react';
import { clamp } from '@/lib/geometry/clamp';
import type { ComparedMeasure } from '@/lib/model/moment';
import { useSize } from '../ui';
import { BottomAxis } from '../ui/chart';
import styles from './case.module.css';

const HEIGHT = 62;
const BASE_Y = 42;
const MARGIN = 14;
const LABEL_HALF_WIDTH = 34;
/** The others are spread over a few rows, so that equal values do not hide each other. */
const ROWS = 5;

export function ComparisonStrip({
  measure: { title, player, others, summary },
}: {
  measure: ComparedMeasure;
}): ReactNode {
  const [ref, { width }] = useSize();
  const x = scaleLinear([0, Math.max(player, ...others) || 1], [MARGIN, width - MARGIN]).nice(5);
  const labelX = clamp(x(player), LABEL_HALF_WIDTH, width - LABEL_HALF_WIDTH);
  return (
    <figure ref={ref} className={styles.strip}>
      <figcaption>
        <strong>{title}.</strong> {summary}
      </figcaption>
      <svg width={width} height={HEIGHT} aria-hidden="true">
        <path d={`M${MARGIN},${BASE_Y}H${width - MARGIN}`} stroke="var(--border-strong)" />
        {[...others.entries()].map(([place, value]) => (
          <circle key={place} cx={x(value)} cy={19 + (place % ROWS) * 4} r={3} fill="var(--text-muted)" opacity={0.5} />
        ))}
        <circle cx={x(player)} cy={27} r={6} fill="var(--client)" stroke="var(--surface)" strokeWidth={1.5} />
        <text x={labelX} y={13} textAnchor="middle">
          This player
        </text>
        <BottomAxis scale={x} y={BASE_Y} tickCount={5} />
      </svg>
    </figure>
  );
}
