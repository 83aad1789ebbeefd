import { crc32 } from 'node:zlib';
import type { Journal } from '../journal';
import type { Connection } from './connection';
import { insertLandmark } from './landmarks';
import { updateSession } from './sessions';

export function sqliteJournal(connection: Connection): Journal {
  return {
    async commit({ receivedAt, bodies, receipts, sessions, landmarks }) {
      return connection.transaction(() => {
        for (const { key, bodyDigest, result } of receipts) {
          const rejected = result.rejected.length > 0 ? JSON.stringify(result.rejected) : null;
          const sql = 'INSERT INTO receipts (key, received_at, body_digest, accepted, rejected) VALUES (?, ?, ?, ?, ?)';
          connection.run(sql, key, receivedAt, bodyDigest, result.accepted, rejected);
        }
        for (const update of sessions) updateSession(connection, update);
        for (const landmark of landmarks) insertLandmark(connection, landmark, receivedAt);
        const sql = 'INSERT INTO journal (received_at, checksum, body) VALUES (?, ?, ?)';
        return bodies.map((body) => Number(connection.run(sql, receivedAt, crc32(body), body).lastInsertRowid));
      });
    },

    async findReceipt(key) {
      const row = connection.get<{ body_digest: Uint8Array; accepted: number; rejected: string | null }>(
        'SELECT body_digest, accepted, rejected FROM receipts WHERE key = ?',
        key,
      );
      if (!row) return undefined;
      const result = { accepted: row.accepted, rejected: JSON.parse(row.rejected ?? '[]') };
      return { key, bodyDigest: row.body_digest, result };
    },

    async entriesAfter(id, limit) {
      return connection
        .all<{ id: number; received_at: number; checksum: number; body: Uint8Array }>(
          'SELECT id, received_at, checksum, body FROM journal WHERE id > ? ORDER BY id LIMIT ?',
          id,
          limit,
        )
        .map((row) => ({
          id: row.id,
          receivedAt: row.received_at,
          body: crc32(row.body) === row.checksum ? row.body : undefined,
        }));
    },

    async lastId() {
      return connection.column<number>("SELECT seq FROM sqlite_sequence WHERE name = 'journal'")[0] ?? 0;
    },

    async trim(throughId) {
      connection.run('DELETE FROM journal WHERE id <= ?', throughId);
    },

    // A walk along the key, because an index by time would double the cost of every receipt.
    async expireReceipts(receivedBefore, key) {
      const [lastKey] = connection.column<string | null>(
        'SELECT max(key) FROM (SELECT key FROM receipts WHERE key > ? ORDER BY key LIMIT 5000)',
        key,
      );
      if (lastKey === null) return undefined;
      connection.run(
        'DELETE FROM receipts WHERE key > ? AND key <= ? AND received_at < ?',
        key,
        lastKey,
        receivedBefore,
      );
      return lastKey;
    },
  };
}
