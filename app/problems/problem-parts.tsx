import type { ReactNode } from 'react';
import {
  type Problem,
  type ProblemState,
  SETTABLE_PROBLEM_STATES,
  type SettableProblemState,
} from '@/lib/model/problem';
import { api, useAction } from '../data';
import { useCan } from '../shell/account';
import { Badge, Button, ErrorNotice, formatDuration, markColour, NO_VALUE, Row, type Tone } from '../ui';
import { Sparkline } from '../ui/chart';

export const STATE_LABELS: Record<ProblemState, string> = {
  open: 'Open',
  regressed: 'Regressed',
  resolved: 'Resolved',
  muted: 'Muted',
};
const STATE_TONES: Record<ProblemState, Tone> = {
  open: 'accent',
  regressed: 'danger',
  resolved: 'ok',
  muted: 'neutral',
};
const VERBS: Record<SettableProblemState, string> = { open: 'Reopen', resolved: 'Resolve', muted: 'Mute' };
const MAX_LISTED = 2;

export function StateBadge({ state }: { state: ProblemState }): ReactNode {
  return <Badge tone={STATE_TONES[state]}>{STATE_LABELS[state]}</Badge>;
}

export function Trend({ problem: { trend, verdict }, width }: { problem: Problem; width?: number }): ReactNode {
  const label = `Findings in each ${formatDuration(trend.stepMs)}, at most ${Math.max(0, ...trend.counts)}`;
  return <Sparkline label={label} values={trend.counts} colour={markColour(verdict)} width={width} />;
}

export function ShortList({ values }: { values: string[] }): ReactNode {
  const rest = values.length > MAX_LISTED ? ` +${values.length - MAX_LISTED}` : '';
  return <span title={values.join(', ')}>{values.slice(0, MAX_LISTED).join(', ') + rest || NO_VALUE}</span>;
}

export function StateButtons({ problem: { id, state, title } }: { problem: Problem }): ReactNode {
  const change = useAction(
    (to: SettableProblemState) => api.patch(`/problems/${encodeURIComponent(id)}`, { state: to }),
    ['/problems'],
  );
  const isActive = state === 'open' || state === 'regressed';
  if (!useCan()('edit')) return null;
  return (
    <Row gap={1}>
      {SETTABLE_PROBLEM_STATES.filter((to) => (to === 'open') !== isActive).map((to) => (
        <Button key={to} small aria-label={`${VERBS[to]}: ${title}`} onClick={() => change.mutate(to)}>
          {VERBS[to]}
        </Button>
      ))}
      <ErrorNotice error={change.error} />
    </Row>
  );
}
