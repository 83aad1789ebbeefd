import type { EventType } from './events';

/** What has come from one game server since the collector started. */
export interface ServerTraffic {
  /** `null` gathers the sessions whose `join` has not arrived. */
  server: string | null;
  heardAt: number;
  events: number;
  /** Over the last ten whole seconds, or since it was first heard. */
  eventsPerSecond: number;
  /** Events in each of the last sixty whole seconds, oldest first. */
  history: number[];
  /** The collector's clock less the newest event's `t`, in the promptest recent batch. */
  lagMs: number | null;
}

/** Rejected events or refused batches that share a reason. */
export interface Complaint {
  /** `event`: one was rejected, and the rest of its batch kept. `batch`: nothing of the request was stored. */
  scope: 'event' | 'batch';
  /** The latest, in full. */
  error: string;
  line: number | null;
  server: string | null;
  count: number;
  lastAt: number;
}

export interface ConnectionReport {
  /** When the collector started; every count is since then. */
  since: number;
  acceptedEvents: number;
  rejectedEvents: number;
  refusedBatches: number;
  servers: ServerTraffic[];
  complaints: Complaint[];
}

export type WarningId =
  | 'time-unit'
  | 'time-origin'
  | 'clock-skew'
  | 'coarse-clock'
  | 'tick-rate'
  | 'events-dropped'
  | 'no-join'
  | 'no-positions'
  | 'pixels-for-tiles'
  | 'swapped-axes'
  | 'off-map'
  | 'speed-scale'
  | 'claims-elsewhere'
  | 'whole-tiles'
  | 'client-time-unit'
  | 'client-frame-scale';

export interface ConnectionWarning {
  id: WarningId;
  title: string;
  /** What was seen, with its numbers. */
  evidence: string;
  advice: string;
  /** A session that shows it. */
  session?: string;
}

export interface FieldCoverage {
  /** An event type, or `type.field`. */
  field: string;
  /** `unseen` is for what a game sends only when it happens, so that its absence proves nothing. */
  state: 'arriving' | 'missing' | 'unseen';
  benefit: string;
}

export interface ConnectionCheck {
  server: string | null;
  sampledSessions: number;
  /** Of the sample. */
  eventTypes: Partial<Record<EventType, number>>;
  warnings: ConnectionWarning[];
  coverage: FieldCoverage[];
}
