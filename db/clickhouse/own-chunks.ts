/** A node's own chunks, completed by what it has shipped and no longer has. */
import { DAY_MS } from '@/lib/model/durations';
import { unlessUnavailable } from '@/lib/model/errors';
import type { StreamKey } from '@/lib/model/stream';
import type { ChunkStore } from '../chunks';
import type { Store } from '../store';
import { identityOf, loadShipped } from './chunks';
import type { Cluster } from './cluster';
import { number, text } from './row-binary';
import { sql } from './sql';

/** A folder restored from a backup has batches in its journal that were sealed and shipped afterwards. */
async function shippedFromJournal({ journal }: Store, cluster: Cluster, node: number): Promise<Map<StreamKey, number>> {
  const [first] = await journal.entriesAfter(0, 1);
  if (!first) return new Map();
  const day = Math.floor(first.receivedAt / DAY_MS);
  const rows = await unlessUnavailable(
    cluster.select(
      { stream: text('stream'), lastBatch: number('max(last_batch)') },
      sql`FROM ${cluster.table('chunks')} WHERE day BETWEEN ${day} AND ${day + 1} AND node = ${node}
          AND last_batch >= ${first.id} GROUP BY stream`,
    ),
  );
  return new Map(rows?.map(({ stream, lastBatch }) => [stream, lastBatch]));
}

export async function ownChunks(own: Store, cluster: Cluster, node: number): Promise<ChunkStore> {
  const shippedThrough = await shippedFromJournal(own, cluster, node);
  return {
    ...own.chunks,

    sealedThrough: async (stream) => Math.max(await own.chunks.sealedThrough(stream), shippedThrough.get(stream) ?? 0),

    /** It needs ClickHouse only for bodies that were dropped after shipping. */
    async overlapping(stream, range, beforeBatch) {
      const chunks = await own.chunks.overlapping(stream, range, beforeBatch);
      if (chunks.every(({ body }) => body.length > 0)) return chunks;
      const [shipped] = await loadShipped(cluster, [{ stream, range }]);
      const bodies = new Map(shipped.map((chunk) => [identityOf(chunk), chunk.body]));
      return chunks.flatMap((chunk) => {
        const body = chunk.body.length > 0 ? chunk.body : bodies.get(identityOf({ ...chunk, node }));
        return body ? { ...chunk, body } : [];
      });
    },
  };
}
