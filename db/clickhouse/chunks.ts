import { ALL_TIME, type TimeRange } from '@/lib/model/page';
import { compareStreams, type StreamKey } from '@/lib/model/stream';
import { type Chunk, type ChunkStore, type Keyframe, MAX_CHUNK_SPAN_MS } from '../chunks';
import type { Tail, Unshipped } from '../fleet';
import { batched, rowsByRequest } from './batched';
import type { Cluster } from './cluster';
import { bytes, number, text } from './row-binary';
import { allOf, anyOf, given, type Sql, sql } from './sql';

const STREAM = text('stream');
const EXTENT = {
  stream: STREAM,
  node: number('node'),
  lastBatch: number('last_batch'),
  part: number('part'),
  start: number('start_t'),
  end: number('end_t'),
  eventCount: number('event_count'),
};

type Extent = Omit<Chunk, 'body'>;

interface RangeRequest {
  stream: StreamKey;
  range: TimeRange;
}

export function overlaps({ start, end }: TimeRange): Sql {
  return sql`start_t >= ${start - MAX_CHUNK_SPAN_MS} AND start_t <= ${end} AND end_t >= ${start}`;
}

export function identityOf({ node, lastBatch, part }: Extent): string {
  return `${node} ${lastBatch} ${part}`;
}

function withTails<Shipped extends Extent>(shipped: Shipped[], tails: Tail[]): (Shipped | Chunk)[] {
  const isInHead = ({ node, lastBatch }: Extent): boolean =>
    tails.some((tail) => tail.node === node && lastBatch >= tail.beforeBatch);
  const unshipped = tails.flatMap(({ node, chunks }) => chunks.map((chunk) => ({ ...chunk, node })));
  const all = [...unshipped, ...shipped.filter((chunk) => !isInHead(chunk))];
  return [...new Map(all.map((chunk) => [identityOf(chunk), chunk])).values()];
}

export async function loadShipped(cluster: Cluster, requests: RangeRequest[]): Promise<Chunk[][]> {
  const where = anyOf(requests.map(({ stream, range }) => sql`stream = ${stream} AND ${overlaps(range)}`));
  const rest = sql`FROM ${cluster.table('chunks')} FINAL WHERE ${where}`;
  return rowsByRequest(requests, await cluster.select({ ...EXTENT, body: bytes('body') }, rest));
}

export function clickHouseChunks(own: ChunkStore, cluster: Cluster, node: number, unshipped: Unshipped): ChunkStore {
  const chunks = cluster.table('chunks');

  const overlapping = batched(async (requests: RangeRequest[]) => {
    const tails = await unshipped.tails(requests.map((request) => ({ ...request, withBodies: true })));
    return (await loadShipped(cluster, requests)).map((shipped, place) => withTails(shipped, tails[place]));
  });

  const extentsAfter = batched(async (requests: { stream: StreamKey; t: number; limit: number }[]) => {
    const tails = await unshipped.tails(
      requests.map(({ stream, t }) => ({ stream, range: { ...ALL_TIME, start: t } })),
    );
    const where = anyOf(requests.map(({ stream, t }) => sql`stream = ${stream} AND start_t > ${t}`));
    const most = Math.min(2 ** 31, Math.max(...requests.map(({ limit }) => limit)));
    const rest = sql`FROM ${chunks} FINAL WHERE ${where} ORDER BY start_t LIMIT ${most} BY stream`;
    const shipped = rowsByRequest(requests, await cluster.select(EXTENT, rest));
    return requests.map(({ t, limit }, place) =>
      withTails(shipped[place], tails[place])
        .filter(({ start }) => start > t)
        .sort((one, other) => one.start - other.start)
        .slice(0, limit)
        .map(({ start, end, eventCount }) => ({ start, end, eventCount })),
    );
  });

  const keyframeBefore = batched(async (requests: { stream: StreamKey; t: number }[]) => {
    const tails = await unshipped.tails(requests.map(({ stream }) => ({ stream })));
    const where = anyOf(
      requests.map(
        ({ stream, t }, place) =>
          sql`stream = ${stream} AND t < ${Math.min(t, ...tails[place].map(({ from }) => from))}`,
      ),
    );
    const rows = await cluster.select(
      { stream: STREAM, t: number('max(t)'), body: bytes('argMax(body, t)') },
      sql`FROM ${cluster.table('keyframes')} FINAL WHERE ${where} AND body != '' GROUP BY stream`,
    );
    return rowsByRequest(requests, rows).map(([keyframe]): Keyframe | undefined => keyframe);
  });

  return {
    seal: own.seal,
    extentsAfter: (stream, t, limit) => extentsAfter({ stream, t, limit }),
    keyframeBefore: (stream, t) => keyframeBefore({ stream, t }),

    async sealedThrough(stream) {
      const ownBatch = await own.sealedThrough(stream);
      // Other nodes' batch numbers mean nothing here, except that there are some.
      return ownBatch || (await extentsAfter({ stream, t: -Infinity, limit: 1 })).length;
    },

    async overlapping(stream, range, beforeBatch) {
      return (await overlapping({ stream, range }))
        .filter((chunk) => chunk.node !== node || chunk.lastBatch < beforeBatch)
        .sort(
          (one, other) =>
            (one.node ?? 0) - (other.node ?? 0) || one.lastBatch - other.lastBatch || one.part - other.part,
        );
    },

    async streamsIn(range, box, server) {
      const unsealed = await unshipped.streamsIn(range, box, server);
      const where = allOf([
        overlaps(range),
        given("server IN (?, '')", server),
        box && sql`min_col <= ${box.maxCol} AND max_col >= ${box.minCol}`,
        box && sql`min_row <= ${box.maxRow} AND max_row >= ${box.minRow}`,
      ]);
      const rest = sql`FROM ${cluster.table('places')} WHERE ${where} GROUP BY stream`;
      const rows = await cluster.select({ stream: STREAM }, rest);
      return [...new Set([...unsealed, ...rows.map(({ stream }) => stream)])];
    },

    async streamsAfter(after, limit) {
      const unsealed = await unshipped.streamsAfter(after, limit);
      const rest = sql`FROM ${chunks} WHERE stream > ${after} GROUP BY stream ORDER BY stream LIMIT ${limit}`;
      const rows = await cluster.select({ stream: STREAM }, rest);
      return [...new Set([...unsealed, ...rows.map(({ stream }) => stream)])].sort(compareStreams).slice(0, limit);
    },
  };
}
