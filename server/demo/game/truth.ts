import type { FaultKind, PlannedFault } from './faults';

/** What really happened, which the game knows and never reports. Times are Unix milliseconds. */
export interface FaultTruth {
  kind: FaultKind;
  /** Absent where it came about by itself: a stall of a poor link, or an effect that outran its grace. */
  injected?: PlannedFault;
  /** When it changed what the machinery did. Empty if it never had the chance. */
  acted: { start: number; end: number }[];
}

export interface SessionTruth {
  session: string;
  player: string;
  server: string;
  build: string;
  role: 'player' | 'unit';
  start: number;
  end: number | undefined;
  correctionTimes: number[];
  faults: FaultTruth[];
}

const SAME_EPISODE_MS = 1000;

export function noteActed({ acted }: FaultTruth, start: number, end = start): void {
  const last = acted.at(-1);
  if (last && start - last.end <= SAME_EPISODE_MS) last.end = Math.max(last.end, Math.floor(end));
  else acted.push({ start: Math.floor(start), end: Math.floor(end) });
}
