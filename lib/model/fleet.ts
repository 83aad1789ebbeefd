/** `behind` has had unshipped changes for long, and `full` also refuses events. `silent` does not answer. */
export type CollectorState = 'well' | 'behind' | 'full' | 'silent';

export interface CollectorStatus {
  id: number;
  name: string;
  url: string;
  state: CollectorState;
  /** Why it is not well. */
  reason: string | null;
  /** When it last answered the dashboard. */
  heardAt: number | null;
  /** All that it had stored by then is in ClickHouse. */
  shippedAt: number | null;
  unshippedRows: number | null;
  /** The game servers that report to it. */
  servers: string[];
}

export interface ShardStatus {
  shard: number;
  hosts: string[];
  isAnswering: boolean;
}

/** All lists are empty for a single node. */
export interface FleetStatus {
  collectors: CollectorStatus[];
  shards: ShardStatus[];
  /** A sentence for each part whose data is missing from what is shown now. */
  missing: string[];
}

/** While anything is missing, every answer of the API says in this header how many parts are. */
export const INCOMPLETE_HEADER = 'Isotrace-Incomplete';
