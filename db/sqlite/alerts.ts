import type { Alert } from '@/lib/model/alert';
import type { AlertStore } from '../alerts';
import { DEFAULT_PAGE_SIZE, keyFromCursor, pageOfRows } from '../paging';
import { Conditions } from './conditions';
import type { Connection } from './connection';

interface JsonRow {
  id: number;
  body: string;
}

function parsed<Item>({ id, body }: JsonRow): Item {
  return { ...JSON.parse(body), id };
}

function isFinished({ resolvedAt, announced }: Alert): boolean {
  return resolvedAt !== null && announced !== 'fired';
}

export function sqliteAlerts(connection: Connection): AlertStore {
  return {
    async rules() {
      return connection.all<JsonRow>('SELECT id, body FROM alert_rules ORDER BY id').map((row) => parsed(row));
    },
    async addRule(rule) {
      return Number(connection.run('INSERT INTO alert_rules (body) VALUES (?)', JSON.stringify(rule)).lastInsertRowid);
    },
    async saveRule({ id, ...rule }) {
      connection.run('UPDATE alert_rules SET body = ? WHERE id = ?', JSON.stringify(rule), id);
    },
    async removeRule(id) {
      connection.run('DELETE FROM alert_rules WHERE id = ?', id);
    },
    async add(alert, maxKept) {
      return connection.transaction(() => {
        const sql = 'INSERT INTO alerts (is_finished, body) VALUES (0, ?)';
        const id = Number(connection.run(sql, JSON.stringify(alert)).lastInsertRowid);
        connection.run('DELETE FROM alerts WHERE id <= ? AND is_finished', id - maxKept);
        return id;
      });
    },
    async save(alert) {
      const sql = 'UPDATE alerts SET is_finished = ?, body = ? WHERE id = ?';
      connection.run(sql, Number(isFinished(alert)), JSON.stringify(alert), alert.id);
    },
    async unfinished() {
      return connection.all<JsonRow>('SELECT id, body FROM alerts WHERE is_finished = 0').map((row) => parsed(row));
    },
    async list({ cursor, firing, limit = DEFAULT_PAGE_SIZE }) {
      const where = new Conditions().add('id < ?', ...keyFromCursor(cursor, 1));
      if (firing) where.add("is_finished = 0 AND body ->> 'resolvedAt' IS NULL");
      if (firing === false) where.add("body ->> 'resolvedAt' IS NOT NULL");
      const sql = `SELECT id, body FROM alerts WHERE ${where.sql} ORDER BY id DESC LIMIT ?`;
      return pageOfRows(
        connection.all<JsonRow>(sql, ...where.values, limit + 1),
        limit,
        ({ id }) => [id],
        parsed<Alert>,
      );
    },
    async sightings() {
      const rows = connection.all<{ server: string; at: number }>(
        'SELECT server, heard_at AS at FROM server_sightings',
      );
      return new Map(rows.map(({ server, at }) => [server, at]));
    },
    async replaceSightings(heardAt) {
      connection.transaction(() => {
        connection.run('DELETE FROM server_sightings');
        for (const sighting of heardAt) connection.run('INSERT INTO server_sightings VALUES (?, ?)', ...sighting);
      });
    },
  };
}
