import type { FindingKind, Verdict } from './finding';

export const VERDICT_LABELS: Record<Verdict, string> = {
  network: 'Network',
  server: 'Server',
  client: 'Client',
  bug: 'Game bug',
  cheat: 'Cheat',
  unknown: 'Unknown',
};

export const KIND_LABELS: Record<FindingKind, string> = {
  'pull-back': 'Pull-back',
  divergence: 'Divergence',
  'illegal-move': 'Illegal move',
  'out-of-bounds': 'Out of bounds',
  'aoi-mismatch': 'AOI mismatch',
  'march-mismatch': 'March mismatch',
};

export { CAUSE_TITLES as CAUSE_LABELS } from './problem';
