import type { SessionWindow } from '@/lib/diagnose/symptoms';
import type { MinuteRange, WindowQuery, WindowStore } from '../diagnosis';
import { Conditions } from './conditions';
import type { Connection } from './connection';

const ALL_MINUTES: MinuteRange = { first: -Number.MAX_VALUE, last: Number.MAX_VALUE };

type StoredWindow = Omit<SessionWindow, 'summary'> & { summary: string };

function parse(row: StoredWindow): SessionWindow {
  return { ...row, summary: JSON.parse(row.summary) };
}

function conditionsOf({ first, last, server, map, flags }: WindowQuery): Conditions {
  const where = new Conditions();
  // Only an equality lets the index narrow by server too.
  if (first === last) where.add('minute = ?', first);
  else where.add('minute BETWEEN ? AND ?', first, last);
  return where
    .add('server IS ?', server)
    .add('flags & ? = ?', flags, flags)
    .add('EXISTS (SELECT 1 FROM session_maps WHERE session = session_windows.session AND map = ?)', map);
}

export function sqliteWindows(connection: Connection): WindowStore {
  return {
    async put(sessions, servers, emptied) {
      connection.derivedTransaction(() => {
        for (const { session, minute, server, flags, summary } of sessions) {
          const sql = 'INSERT OR REPLACE INTO session_windows VALUES (?, ?, ?, ?, ?)';
          connection.run(sql, session, minute, server, flags, JSON.stringify(summary));
        }
        for (const { server, minute, summary } of servers) {
          connection.run(
            'INSERT OR REPLACE INTO server_windows VALUES (?, ?, ?)',
            server,
            minute,
            JSON.stringify(summary),
          );
        }
        for (const { session, minute } of emptied) {
          connection.run('DELETE FROM session_windows WHERE session = ? AND minute = ?', session, minute);
        }
      });
    },

    async ofSession(session, { first, last } = ALL_MINUTES) {
      const sql = 'SELECT * FROM session_windows WHERE session = ? AND minute BETWEEN ? AND ? ORDER BY minute';
      return connection.all<StoredWindow>(sql, session, first, last).map(parse);
    },

    async nextMinute(session, from) {
      const sql = 'SELECT minute FROM session_windows WHERE session = ? AND minute >= ? ORDER BY minute LIMIT 1';
      return connection.column<number>(sql, session, from)[0];
    },

    async ofServer(server, { first, last }) {
      const sql =
        'SELECT minute, summary FROM server_windows WHERE server = ? AND minute BETWEEN ? AND ? ORDER BY minute';
      const rows = connection.all<{ minute: number; summary: string }>(sql, server, first, last);
      return rows.map(({ minute, summary }) => ({ server, minute, summary: JSON.parse(summary) }));
    },

    async list(query) {
      const { sql, values } = conditionsOf(query);
      // The keys first, from the index alone, or SQLite would fetch each summary before it looks at the flags.
      const keys = `SELECT session, minute FROM session_windows WHERE ${sql}`;
      return connection
        .all<StoredWindow>(`SELECT * FROM session_windows WHERE (session, minute) IN (${keys})`, ...values)
        .map(parse);
    },

    async keys(query) {
      const { sql, values } = conditionsOf(query);
      return connection.all(`SELECT session, minute FROM session_windows WHERE ${sql}`, ...values);
    },

    async count(query) {
      const { sql, values } = conditionsOf(query);
      return connection.column<number>(`SELECT count(*) FROM session_windows WHERE ${sql}`, ...values)[0];
    },

    async removeSessions(sessions) {
      connection.transaction(() => {
        const servers = new Set<string | null>();
        for (const session of sessions) {
          const sql = 'DELETE FROM session_windows WHERE session = ? RETURNING server';
          for (const server of connection.column<string | null>(sql, session)) servers.add(server);
        }
        const [oldest] = connection.column<number | null>('SELECT min(minute) FROM session_windows');
        for (const server of servers) {
          const sql = 'DELETE FROM server_windows WHERE server = ? AND minute < ?';
          connection.run(sql, server, (oldest ?? ALL_MINUTES.last) - 1);
        }
      });
    },
  };
}
