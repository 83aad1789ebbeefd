import type { ReactNode } from 'react';
import { Mark, type MarkKind } from '../marks';
import styles from './chart.module.css';

/** Shown by its mark, or else as a stroke of its colour. */
export interface LegendItem {
  label: string;
  mark?: MarkKind;
  colour?: string;
  dash?: string;
}

export function Swatch({ mark, colour, dash }: LegendItem): ReactNode {
  if (mark) return <Mark kind={mark} />;
  return (
    <svg width={14} height={12} aria-hidden="true">
      <path d="M0,6H14" stroke={colour} strokeWidth={2} strokeDasharray={dash} />
    </svg>
  );
}

export function Legend({ items }: { items: LegendItem[] }): ReactNode {
  return (
    <div className={styles.legend}>
      {items.map((item) => (
        <span key={item.label}>
          <Swatch {...item} />
          {item.label}
        </span>
      ))}
    </div>
  );
}
