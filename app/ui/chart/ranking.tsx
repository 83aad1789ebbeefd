import Link from 'next/link';
import type { ReactNode } from 'react';
import styles from './ranking.module.css';
import { ShareBar } from './share-bar';

export interface RankingEntry {
  key: string;
  href: string;
  name: ReactNode;
  value: ReactNode;
  parts: { colour: string; share: number }[];
}

/** Links, each with a number and a bar. */
export function Ranking({ label, entries }: { label: string; entries: RankingEntry[] }): ReactNode {
  return (
    <ol className={styles.ranking} aria-label={label}>
      {entries.map(({ key, href, name, value, parts }) => (
        <li key={key}>
          <Link className={styles.entry} href={href} prefetch={false}>
            <span className={styles.name}>{name}</span>
            <span>{value}</span>
            <ShareBar parts={parts} />
          </Link>
        </li>
      ))}
    </ol>
  );
}
