import { statfs } from 'node:fs/promises';
import type { DiskStore } from '../disk';
import type { Connection } from './connection';

export function sqliteDisk(connection: Connection): DiskStore {
  const { database } = connection;
  const pragma = (name: string): number => database.pragma(name, { simple: true }) as number;
  const pageBytes = pragma('page_size');
  return {
    async use() {
      const freePages = pragma('freelist_count');
      return {
        usedBytes: (pragma('page_count') - freePages) * pageBytes,
        reusableBytes: freePages * pageBytes,
        oldestReceivedAt: connection.column<number | null>('SELECT min(received_at) FROM chunks')[0],
      };
    },

    async room() {
      const { bavail, blocks, bsize } = await statfs(database.name);
      return { freeBytes: bavail * bsize, totalBytes: blocks * bsize };
    },

    async release(byteCount) {
      connection.transaction(() => database.exec(`PRAGMA incremental_vacuum(${Math.ceil(byteCount / pageBytes)})`));
    },

    async emptyLog() {
      // Without this it would wait for a backup that is reading, and hold up ingest meanwhile.
      const waitMs = pragma('busy_timeout');
      database.pragma('busy_timeout = 0');
      try {
        database.pragma('wal_checkpoint(TRUNCATE)');
      } finally {
        database.pragma(`busy_timeout = ${waitMs}`);
      }
    },

    async samples() {
      return connection.all(
        'SELECT at, used_bytes AS usedBytes, freed_bytes AS freedBytes FROM usage_samples ORDER BY at',
      );
    },

    async addSample({ at, usedBytes, freedBytes }, dropBefore) {
      connection.transaction(() => {
        connection.run('DELETE FROM usage_samples WHERE at < ?', dropBefore);
        const sql = 'INSERT OR REPLACE INTO usage_samples (at, used_bytes, freed_bytes) VALUES (?, ?, ?)';
        connection.run(sql, at, usedBytes, freedBytes);
      });
    },
  };
}
