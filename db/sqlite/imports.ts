import type { ImportedTable, ImportStores } from '../imports';
import type { Connection } from './connection';

export function sqliteImportStores(connection: Connection): ImportStores {
  return {
    importedTables: {
      async beginningWith(firstDigest) {
        return connection.all<ImportedTable>(
          `SELECT first_digest AS firstDigest, digest, row_count AS rowCount, tag
           FROM imported_tables WHERE first_digest = ? ORDER BY row_count DESC`,
          firstDigest,
        );
      },

      async add({ firstDigest, digest, rowCount, tag }, limit) {
        connection.transaction(() => {
          const sql =
            'INSERT OR IGNORE INTO imported_tables (first_digest, digest, row_count, tag) VALUES (?, ?, ?, ?)';
          connection.run(sql, firstDigest, digest, rowCount, tag);
          connection.run('DELETE FROM imported_tables WHERE id <= (SELECT max(id) FROM imported_tables) - ?', limit);
        });
      },
    },
  };
}
