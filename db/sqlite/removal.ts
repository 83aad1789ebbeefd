import { kindOfStream, ownerOfStream } from '@/lib/model/stream';
import type { RemovalStore } from '../removal';
import { STREAM_ID } from './chunks';
import type { Connection } from './connection';

const ROWS_PER_CALL = 2000;

const IS_OF_PLAYER = `type = 'mark' AND (player = :player OR event ->> 'accused' = :player)`;

/** A keyframe is needed by the chunks that start between it and the next one, and the last one by the head. */
const DELETE_UNUSED_KEYFRAMES = `
  DELETE FROM keyframes AS frame WHERE stream = :stream AND t <= :end AND NOT EXISTS (
    SELECT 1 FROM chunks WHERE stream = :stream AND start_t > frame.t
      AND start_t <= (SELECT min(t) FROM keyframes WHERE stream = :stream AND t > frame.t)
  ) AND t < (SELECT max(t) FROM keyframes WHERE stream = :stream)`;

const SAME_OBJECT = `other.type = 'object' AND other.map = landmarks.map AND other.event ->> 'id' = landmarks.event ->> 'id'`;

/** A pinned replay shows the town as it stood, so what stood during a pin stays. */
const DELETE_OLD_LANDMARKS = `
  DELETE FROM landmarks WHERE id > :afterId AND id <= :lastId AND received_at < :receivedBefore AND CASE type
    WHEN 'mark' THEN event ->> 'kind' IS NOT 'deploy' AND session IS NULL
    WHEN 'object' THEN EXISTS (
      SELECT 1 FROM landmarks AS other INDEXED BY landmarks_by_object
      WHERE ${SAME_OBJECT} AND other.t > landmarks.t AND other.received_at < :receivedBefore
        AND other.server IS landmarks.server AND other.event ->> 'instance' IS landmarks.event ->> 'instance'
        AND NOT EXISTS (SELECT 1 FROM pins WHERE pins.start_t <= other.t AND pins.end_t >= landmarks.t))
  END`;

interface OldChunk {
  id: number;
  stream: number;
  key: string;
  received_at: number;
  end_t: number;
  is_pinned: number;
}

export function sqliteRemoval(connection: Connection): RemovalStore {
  return {
    async expireChunks(receivedBefore, after, limit) {
      const chunks = connection.all<OldChunk>(
        `SELECT chunks.id, stream, key, received_at, end_t, EXISTS (
           SELECT 1 FROM pins WHERE stream_key = key AND pins.start_t <= chunks.end_t AND pins.end_t >= chunks.start_t
         ) OR EXISTS (SELECT 1 FROM outbox WHERE outbox.stream = key) AS is_pinned
         FROM chunks CROSS JOIN streams ON streams.id = stream
         WHERE received_at < ? AND (received_at, chunks.id) > (?, ?) ORDER BY received_at, chunks.id LIMIT ?`,
        ...[receivedBefore, after?.receivedAt ?? -Infinity, after?.id ?? 0, limit],
      );
      const expired = chunks.filter((chunk) => !chunk.is_pinned);
      const lastOfStream = new Map(
        expired.toSorted((one, other) => one.end_t - other.end_t).map((chunk) => [chunk.key, chunk]),
      );
      if (expired.length > 0) {
        connection.transaction(() => {
          for (const { id } of expired) connection.run('DELETE FROM chunks WHERE id = ?', id);
          for (const { stream, end_t: end } of lastOfStream.values())
            connection.run(DELETE_UNUSED_KEYFRAMES, { stream, end });
        });
      }
      const hasChunks = (stream: number): unknown => connection.get('SELECT 1 FROM chunks WHERE stream = ?', stream);
      const last = chunks.at(-1);
      return {
        count: expired.length,
        emptied: [...lastOfStream.values()].filter(({ stream }) => !hasChunks(stream)).map(({ key }) => key),
        next: last && { receivedAt: last.received_at, id: last.id },
      };
    },

    async emptyStreams(after) {
      const streams = connection.all<{ key: string; has_chunks: number }>(
        `SELECT key, EXISTS (SELECT 1 FROM chunks WHERE stream = streams.id) AS has_chunks
         FROM streams WHERE key > ? ORDER BY key LIMIT ${ROWS_PER_CALL}`,
        after,
      );
      return { emptied: streams.filter((row) => !row.has_chunks).map(({ key }) => key), next: streams.at(-1)?.key };
    },

    async expireLandmarks(receivedBefore, afterId) {
      const [{ lastId, earliest }] = connection.all<{ lastId: number | null; earliest: number }>(
        `SELECT max(id) AS lastId, min(received_at) AS earliest
         FROM (SELECT id, received_at FROM landmarks WHERE id > ? ORDER BY id LIMIT 500)`,
        afterId,
      );
      if (lastId === null || earliest >= receivedBefore) return undefined;
      connection.run(DELETE_OLD_LANDMARKS, { afterId, lastId, receivedBefore });
      return lastId;
    },

    async removeStreams(streams) {
      connection.transaction(() => {
        for (const stream of streams) {
          connection.run(`DELETE FROM chunks WHERE stream = ${STREAM_ID}`, stream);
          connection.run(`DELETE FROM keyframes WHERE stream = ${STREAM_ID}`, stream);
          connection.run('DELETE FROM streams WHERE key = ?', stream);
          connection.run('DELETE FROM pins WHERE stream_key = ?', stream);
          if (kindOfStream(stream) !== 'session') continue;
          const session = ownerOfStream(stream);
          connection.run('DELETE FROM sessions WHERE id = ?', session);
          connection.run('DELETE FROM session_maps WHERE session = ?', session);
          connection.run("DELETE FROM landmarks WHERE session = ? AND type IN ('mark', 'gap')", session);
        }
      });
    },

    async marksOfPlayer(player) {
      const sql = `SELECT event FROM landmarks WHERE ${IS_OF_PLAYER} ORDER BY t, id`;
      return connection.column<string>(sql, { player }).map((event) => JSON.parse(event));
    },

    async removeMarksOfPlayer(player) {
      connection.run(`DELETE FROM landmarks WHERE ${IS_OF_PLAYER}`, { player });
    },

    async rewriteChunk(stream, { start, lastBatch, part, eventCount, body }) {
      const isThatChunk = `stream = ${STREAM_ID} AND start_t = ? AND last_batch = ? AND part = ?`;
      const identity = [stream, start, lastBatch, part];
      if (eventCount === 0) connection.run(`DELETE FROM chunks WHERE ${isThatChunk}`, ...identity);
      else
        connection.run(
          `UPDATE chunks SET event_count = ?, body = ? WHERE ${isThatChunk}`,
          eventCount,
          body,
          ...identity,
        );
    },
  };
}
