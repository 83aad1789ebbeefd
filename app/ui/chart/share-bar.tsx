import type { ReactNode } from 'react';
import styles from './chart.module.css';

/** A thin bar beside a number that says the same. Each share is of the full width. */
export function ShareBar({ parts }: { parts: { colour: string; share: number }[] }): ReactNode {
  return (
    <span className={styles.bar}>
      {parts
        .filter(({ share }) => share > 0)
        .map(({ colour, share }) => (
          <span key={colour} style={{ background: colour, width: `${share * 100}%` }} />
        ))}
    </span>
  );
}
