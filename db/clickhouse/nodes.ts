/** The fleet's list of nodes. Whoever can read it can read all recordings too, so it may hold their secrets. */
import type { Cluster } from './cluster';
import { number, text } from './row-binary';
import { sql } from './sql';

export interface Registered<Entry> {
  node: number;
  version: number;
  entry: Entry;
}

export async function listNodes<Entry>(cluster: Cluster): Promise<Registered<Entry>[]> {
  const shape = { node: number('node'), version: number('version'), body: text('body') };
  const rows = await cluster.select(shape, sql`FROM ${cluster.table('nodes')} FINAL ORDER BY node`);
  return rows.map(({ body, ...row }) => ({ ...row, entry: JSON.parse(body) }));
}

/** Replaces a node's entry. The version follows the last one, since the writers' clocks may differ. */
export async function putNode(cluster: Cluster, node: number, entry: object): Promise<void> {
  const last = (await listNodes(cluster)).find((registered) => registered.node === node);
  const body = JSON.stringify(entry);
  if (JSON.stringify(last?.entry) === body) return;
  await cluster.insert('nodes', [{ node, version: (last?.version ?? 0) + 1, day: 0, body }]);
}
