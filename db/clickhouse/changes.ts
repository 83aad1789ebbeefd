import type { Change, Channel } from '../fleet';
import type { Cluster } from './cluster';
import { number, text } from './row-binary';
import { allOf, anyOf, isIn, sql } from './sql';

const CHANGES_PER_READ = 2000;
/** A replica may show a later shipment before an earlier. A hole that lasts longer was erased or has expired. */
const MAX_HOLE_MS = 60_000;

/** The last change read, by node. */
export type ChangeCursor = Record<number, number>;

export interface ChangePage {
  changes: (Change & { node: number })[];
  cursor: ChangeCursor;
  isFull: boolean;
}

/** Each node's changes come in their order. */
export async function readChanges(
  cluster: Cluster,
  channel: Channel,
  after: ChangeCursor,
  now: number,
): Promise<ChangePage> {
  const known = Object.keys(after).map(Number);
  const isNew = anyOf([
    ...known.map((node) => sql`node = ${node} AND seq > ${after[node]}`),
    known.length > 0 ? sql`NOT ${isIn('node', known)}` : sql`1`,
  ]);
  const shape = {
    node: number('node'),
    seq: number('seq'),
    follows: number('follows'),
    shippedAt: number('shipped_at'),
    body: text('body'),
  };
  const where = allOf([sql`channel = ${channel}`, isNew]);
  const rest = sql`FROM ${cluster.table('changes')} WHERE ${where} ORDER BY node, seq, follows LIMIT ${CHANGES_PER_READ}`;
  const rows = await cluster.select(shape, rest);
  const cursor = { ...after };
  const changes: ChangePage['changes'] = [];
  const waiting = new Set<number>();
  for (const { node, seq, follows, shippedAt, body } of rows) {
    const reached = cursor[node] ?? 0;
    if (follows > reached && now - shippedAt < MAX_HOLE_MS) waiting.add(node);
    if (seq <= reached || waiting.has(node)) continue;
    cursor[node] = seq;
    changes.push({ ...JSON.parse(body), node });
  }
  return { changes, cursor, isFull: rows.length === CHANGES_PER_READ && changes.length > 0 };
}
