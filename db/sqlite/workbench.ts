import type { Bookmark } from '@/lib/model/replay';
import { DEFAULT_PAGE_SIZE, keyFromCursor, pageOfRows } from '../paging';
import type { BookmarkStore, ClientLogStore, ClipStore, WorkbenchStores } from '../workbench';
import { Conditions } from './conditions';
import type { Connection } from './connection';

const SELECT_BOOKMARKS = `
  SELECT id, session, t, start_t AS start, end_t AS end, note, label, view, author, created_at AS createdAt
  FROM bookmarks`;
const OF_SESSIONS = 'session IN (SELECT value FROM json_each(?))';

function sqliteBookmarks(connection: Connection): BookmarkStore {
  return {
    async add(bookmark) {
      const { session, t, start, end, note, label, view, author, createdAt } = bookmark;
      const { lastInsertRowid } = connection.run(
        `INSERT INTO bookmarks (session, t, start_t, end_t, note, label, view, author, created_at)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`,
        ...[session, t, start, end, note, label, view, author, createdAt],
      );
      return { id: Number(lastInsertRowid), ...bookmark };
    },

    async get(id) {
      return connection.get<Bookmark>(`${SELECT_BOOKMARKS} WHERE id = ?`, id);
    },

    async list({ session, cursor, limit = DEFAULT_PAGE_SIZE }) {
      const where = new Conditions().add('session = ?', session).add('id < ?', ...keyFromCursor(cursor, 1));
      const sql = `${SELECT_BOOKMARKS} WHERE ${where.sql} ORDER BY id DESC LIMIT ?`;
      const rows = connection.all<Bookmark>(sql, ...where.values, limit + 1);
      return pageOfRows(
        rows,
        limit,
        ({ id }) => [id],
        (row) => row,
      );
    },

    async setNote(id, note) {
      connection.run('UPDATE bookmarks SET note = ? WHERE id = ?', note, id);
    },

    async remove(id) {
      connection.run('DELETE FROM bookmarks WHERE id = ?', id);
    },

    async idsOfSessions(sessions) {
      return connection.column(`SELECT id FROM bookmarks WHERE ${OF_SESSIONS}`, JSON.stringify(sessions));
    },
  };
}

function sqliteClientLogs(connection: Connection): ClientLogStore {
  return {
    async put(session, info, body) {
      const sql = 'INSERT OR REPLACE INTO client_logs (session, info, body) VALUES (?, ?, ?)';
      connection.run(sql, session, JSON.stringify(info), body);
    },

    async get(session) {
      const sql = 'SELECT info, body FROM client_logs WHERE session = ?';
      const row = connection.get<{ info: string; body: Uint8Array }>(sql, session);
      return row && { info: JSON.parse(row.info), body: row.body };
    },

    async remove(sessions) {
      connection.run(`DELETE FROM client_logs WHERE ${OF_SESSIONS}`, JSON.stringify(sessions));
    },
  };
}

function sqliteClips(connection: Connection): ClipStore {
  return {
    async put(session, record) {
      const sql = 'INSERT OR REPLACE INTO clips (session, record) VALUES (?, ?)';
      connection.run(sql, session, JSON.stringify(record));
    },

    async get(session) {
      const [text] = connection.column<string>('SELECT record FROM clips WHERE session = ?', session);
      return text === undefined ? undefined : JSON.parse(text);
    },

    async remove(sessions) {
      connection.run(`DELETE FROM clips WHERE ${OF_SESSIONS}`, JSON.stringify(sessions));
    },
  };
}

export function sqliteWorkbenchStores(connection: Connection): WorkbenchStores {
  return {
    bookmarks: sqliteBookmarks(connection),
    clientLogs: sqliteClientLogs(connection),
    clips: sqliteClips(connection),
  };
}
