import { VERDICTS, type Verdict } from '@/lib/model/finding';
import { PENDING_LABEL, VERDICT_LABELS } from '@/lib/model/labels';
import type { Counts } from '@/lib/model/operations';

/** The parts of a bar. A correction that waits for diagnosis must not pass for one that diagnosis could not explain. */
export type Share = Verdict | 'pending';

export const SHARES: Share[] = [...VERDICTS, 'pending'];
export const SHARE_LABELS: Record<Share, string> = { ...VERDICT_LABELS, pending: PENDING_LABEL };

export function countOfShare({ byVerdict, pending }: Counts, share: Share): number {
  if (share === 'pending') return pending;
  return byVerdict[share] - (share === 'unknown' ? pending : 0);
}
