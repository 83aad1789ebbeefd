import type { MapFile, MapStores } from '../maps';
import type { Connection } from './connection';

const FILE_COLUMNS = 'hash, content_type AS contentType, is_gzipped AS isGzipped, bytes';

/** Each gives the least id above a given one, from an index. */
const NEXT_MAP_QUERIES = [
  'SELECT min(map) FROM map_imports WHERE map > ?',
  "SELECT min(map) FROM landmarks WHERE type = 'map' AND map > ?",
  "SELECT min(map) FROM landmarks WHERE type = 'object' AND map > ?",
];

function fileOfRow(row: MapFile): MapFile {
  return { ...row, isGzipped: Boolean(row.isGzipped) };
}

function removeImport(connection: Connection, id: number): void {
  const [version] = connection.column<string>('DELETE FROM map_imports WHERE id = ? RETURNING version', id);
  if (version === undefined || connection.get('SELECT 1 FROM map_imports WHERE version = ?', version)) return;
  for (const hash of connection.column('DELETE FROM map_version_files WHERE version = ? RETURNING hash', version)) {
    const isShared = connection.get('SELECT 1 FROM map_version_files WHERE hash = ?', hash);
    if (!isShared) connection.run('DELETE FROM map_files WHERE hash = ?', hash);
  }
}

export function sqliteMapStores(connection: Connection): MapStores {
  return {
    maps: {
      async add(record, files, replaced) {
        const { since, version, ...details } = record;
        return connection.transaction(() => {
          for (const { hash, contentType, isGzipped, bytes } of files) {
            const values = [hash, contentType, Number(isGzipped), bytes];
            connection.run('INSERT OR IGNORE INTO map_files VALUES (?, ?, ?, ?)', ...values);
            connection.run('INSERT OR IGNORE INTO map_version_files VALUES (?, ?)', version, hash);
          }
          const { lastInsertRowid } = connection.run(
            'INSERT INTO map_imports (map, since, version, details) VALUES (?, ?, ?, ?)',
            ...[record.geometry.map, since, version, JSON.stringify(details)],
          );
          for (const id of replaced) removeImport(connection, id);
          return { id: Number(lastInsertRowid), ...record };
        });
      },

      async remove(ids) {
        connection.transaction(() => {
          for (const id of ids) removeImport(connection, id);
        });
      },

      async importsOf(map) {
        const rows = connection.all<{ id: number; since: number; version: string; details: string }>(
          'SELECT id, since, version, details FROM map_imports WHERE map = ? ORDER BY since, id',
          map,
        );
        return rows.map(({ details, ...row }) => ({ ...row, ...JSON.parse(details) }));
      },

      async file(hash) {
        const row = connection.get<MapFile>(`SELECT ${FILE_COLUMNS} FROM map_files WHERE hash = ?`, hash);
        return row && fileOfRow(row);
      },

      async filesOf(version) {
        const sql = `SELECT ${FILE_COLUMNS} FROM map_version_files JOIN map_files USING (hash) WHERE version = ?`;
        return connection.all<MapFile>(sql, version).map(fileOfRow);
      },

      async idsAfter(map, limit) {
        const sql = `WITH next (map) AS (${NEXT_MAP_QUERIES.join(' UNION ALL ')}) SELECT min(map) FROM next`;
        const ids: string[] = [];
        while (ids.length < limit) {
          const [next] = connection.column<string | null>(sql, ...NEXT_MAP_QUERIES.map(() => ids.at(-1) ?? map));
          if (next === null) break;
          ids.push(next);
        }
        return ids;
      },
    },
  };
}
