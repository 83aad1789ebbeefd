/**
 * Isotrace's tables in ClickHouse. Every row belongs to the node that wrote it, and has a key and a version, so an
 * insert can be repeated. Reads use FINAL, which keeps the last version whether or not parts have been merged.
 */
import type { ShippedTable } from '../fleet';
import type { ColumnType } from './row-binary';

export type TableName = ShippedTable | 'nodes';

export interface Table {
  columns: Record<string, ColumnType>;
  key: string;
  /** All versions of a key must meet on one shard. */
  shardBy: string;
  /** The least that a look-up reads. */
  granuleRows: number;
}

const T = 'Float64';
const TEXT = 'String';
/** `day` counts from the Unix epoch, and is the partition that retention drops. 0 is never dropped. */
const OWN = { node: 'UInt32', version: 'UInt64', day: 'UInt16' } as const;

function textColumns(names: string): Record<string, ColumnType> {
  return Object.fromEntries(names.split(' ').map((name) => [name, TEXT]));
}

function table(
  key: string,
  shardBy: 'stream' | 'node' | 'cohort',
  granuleRows: number,
  columns: Table['columns'],
): Table {
  return { columns: { ...columns, ...OWN }, key, shardBy: `cityHash64(${shardBy})`, granuleRows };
}

const CHUNK_KEY = { stream: TEXT, start_t: T, last_batch: 'UInt64', part: 'UInt32' } as const;

/** In the order of shipping: a row never arrives before one that it relies on. */
export const TABLES: Record<TableName, Table> = {
  nodes: table('node', 'node', 1024, textColumns('body')),
  pins: table('stream, node', 'stream', 1024, textColumns('stream body')),
  landmarks: table('type, server, t, node, id', 'node', 1024, {
    ...textColumns('type server stream map session player accused event'),
    t: T,
    end_t: T,
    id: 'UInt64',
  }),
  sessions: table('stream, node', 'stream', 1024, {
    ...textColumns('stream player server role motion search_text join_event'),
    start_t: T,
    end_t: T,
    has_left: 'UInt8',
    corrections: 'UInt64',
    sealed_through: 'UInt64',
    maps: 'Array(String)',
  }),
  keyframes: table('stream, t, node', 'stream', 256, { stream: TEXT, t: T, body: TEXT }),
  chunks: table('stream, start_t, node, last_batch, part', 'stream', 32, {
    ...CHUNK_KEY,
    end_t: T,
    event_count: 'UInt32',
    received_at: T,
    body: TEXT,
  }),
  /** The chunks again, without bodies, for "who was near". */
  places: table('server, start_t, stream, node, last_batch, part', 'stream', 1024, {
    server: TEXT,
    ...CHUNK_KEY,
    end_t: T,
    min_col: T,
    min_row: T,
    max_col: T,
    max_row: T,
  }),
  findings: table('stream, id, node', 'stream', 512, {
    ...textColumns('stream id player problem origin kind cause verdict server map build client_build network'),
    ...textColumns('successor body'),
    start_t: T,
    end_t: T,
    corrections: 'UInt32',
    is_withdrawn: 'UInt8',
  }),
  cohorts: table('node, id', 'node', 1024, { id: 'UInt32', body: TEXT }),
  rollups: table('resolution_ms, start_t, node', 'node', 64, { resolution_ms: 'UInt32', start_t: T, body: TEXT }),
  heat: table('layer, resolution_ms, map, start_t, server, node', 'node', 64, {
    ...textColumns('layer map server body'),
    resolution_ms: 'UInt32',
    start_t: T,
  }),
  tallies: table('is_whole, cohort, player, node', 'cohort', 1024, {
    ...textColumns('cohort player'),
    is_whole: 'UInt8',
    keys: 'Array(String)',
    counts: 'Array(Float64)',
  }),
  /** `follows` is the node's last change before this shipment, by which a reader notices a hole. */
  changes: table('channel, node, seq', 'node', 256, {
    ...textColumns('stream player accused body'),
    channel: 'UInt8',
    seq: 'UInt64',
    follows: 'UInt64',
    shipped_at: T,
  }),
};
