import type { ReactNode } from 'react';
import type { Cause, Verdict } from '@/lib/model/finding';
import { CAUSE_LABELS, PENDING_LABEL, VERDICT_LABELS } from '@/lib/model/labels';
import styles from './feedback.module.css';
import { Mark, markColour } from './marks';
import { type Tone, toneStyle } from './tone';

export function Badge(props: { tone?: Tone; dot?: boolean; title?: string; children: ReactNode }): ReactNode {
  return (
    <span className={styles.badge} style={toneStyle(props.tone)} title={props.title}>
      {props.dot && <span className={styles.dot} />}
      {props.children}
    </span>
  );
}

export function LiveBadge(): ReactNode {
  return (
    <Badge tone="ok" dot>
      Live
    </Badge>
  );
}

export function VerdictBadge({ verdict, children }: { verdict: Verdict; children?: ReactNode }): ReactNode {
  const background = `color-mix(in srgb, ${markColour(verdict)} 15%, var(--surface))`;
  return (
    <span className={styles.badge} style={{ ...toneStyle(), background }} title={VERDICT_LABELS[verdict]}>
      <Mark kind={verdict} />
      {children ?? VERDICT_LABELS[verdict]}
    </span>
  );
}

export function PendingBadge(): ReactNode {
  return (
    <Badge>
      <Mark kind="pending" />
      {PENDING_LABEL}
    </Badge>
  );
}

/** Given a verdict, it takes that verdict's colour and shape. */
export function CauseBadge({ cause, verdict }: { cause: Cause; verdict?: Verdict }): ReactNode {
  if (verdict) return <VerdictBadge verdict={verdict}>{CAUSE_LABELS[cause]}</VerdictBadge>;
  return <Badge title={cause}>{CAUSE_LABELS[cause]}</Badge>;
}
