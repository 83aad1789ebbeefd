import type { PinStore } from '../pins';
import type { Connection } from './connection';

export function sqlitePins(connection: Connection): PinStore {
  return {
    async set(holder, pins) {
      connection.transaction(() => {
        connection.run('DELETE FROM pins WHERE holder = ?', holder);
        for (const { stream, start, end } of pins) {
          const sql = 'INSERT INTO pins (holder, stream_key, start_t, end_t) VALUES (?, ?, ?, ?)';
          connection.run(sql, holder, stream, start, end);
        }
      });
    },
  };
}
