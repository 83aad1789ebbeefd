import type { Cohort } from '@/lib/model/operations';
import type { HeatRow, MapMove, RollupRow, RollupStore } from '../rollups';
import { Conditions } from './conditions';
import type { Connection } from './connection';

const ROW_COLUMNS = 'resolution_ms AS resolutionMs, start_t AS start, body';
const IN_PERIOD = 'resolution_ms = ? AND start_t >= ? AND start_t < ?';
const IN_LIST = 'IN (SELECT value FROM json_each(?))';

export function sqliteRollups(connection: Connection): RollupStore {
  const runEach = (sql: string, rows: unknown[][]): void =>
    connection.transaction(() => {
      for (const values of rows) connection.run(sql, ...values);
    });
  return {
    async cohorts() {
      return connection.all<Cohort>(
        'SELECT server, build, map, client_build AS clientBuild, network FROM rollup_cohorts ORDER BY id',
      );
    },
    async addCohorts(firstId, cohorts) {
      runEach(
        'INSERT OR REPLACE INTO rollup_cohorts (id, server, build, map, client_build, network) VALUES (?, ?, ?, ?, ?, ?)',
        cohorts.map(({ server, build, map, clientBuild, network }, at) => [
          firstId + at,
          server,
          build,
          map,
          clientBuild,
          network,
        ]),
      );
    },
    async read(resolutionMs, { from, to }) {
      return connection.all<RollupRow>(`SELECT ${ROW_COLUMNS} FROM rollups WHERE ${IN_PERIOD}`, resolutionMs, from, to);
    },
    async readHeat({ layer, resolutionMs, from, to, map, server }) {
      const where = new Conditions()
        .add('layer = ?', layer)
        .add(IN_PERIOD, resolutionMs, from, to)
        .add('map = ?', map)
        .add('server = ?', server);
      return connection.all<HeatRow>(
        `SELECT layer, map, server, ${ROW_COLUMNS} FROM heat WHERE ${where.sql}`,
        ...where.values,
      );
    },
    async replace(rollups, heat) {
      connection.derivedTransaction(() => {
        runEach(
          `INSERT INTO rollups (resolution_ms, start_t, body) VALUES (?, ?, ?)
           ON CONFLICT DO UPDATE SET body = excluded.body`,
          rollups.map(({ resolutionMs, start, body }) => [resolutionMs, start, body]),
        );
        runEach(
          `INSERT INTO heat (layer, resolution_ms, start_t, map, server, body) VALUES (?, ?, ?, ?, ?, ?)
           ON CONFLICT DO UPDATE SET body = excluded.body`,
          heat.map(({ layer, resolutionMs, start, map, server, body }) => [
            layer,
            resolutionMs,
            start,
            map,
            server,
            body,
          ]),
        );
      });
    },
    async dropTrafficBefore(resolutionMs, t) {
      connection.run("DELETE FROM heat WHERE layer = 'traffic' AND resolution_ms = ? AND start_t < ?", resolutionMs, t);
    },
    async extent(resolutionMs, { from, to }) {
      const [start, end] = ['min', 'max'].map(
        (edge) =>
          connection.column<number | null>(
            `SELECT ${edge}(start_t) FROM rollups WHERE ${IN_PERIOD}`,
            resolutionMs,
            from,
            to,
          )[0],
      );
      return start === null || end === null ? null : { start, end };
    },
    async backlog() {
      return connection.column<number>('SELECT start_t FROM rollup_backlog');
    },
    async addToBacklog(minutes) {
      connection.run('INSERT OR IGNORE INTO rollup_backlog SELECT value FROM json_each(?)', JSON.stringify(minutes));
    },
    async removeFromBacklog(minutes) {
      connection.run(`DELETE FROM rollup_backlog WHERE start_t ${IN_LIST}`, JSON.stringify(minutes));
    },
    async addMoves(moves) {
      runEach(
        'INSERT OR REPLACE INTO map_moves (session, t, map) VALUES (?, ?, ?)',
        moves.map(({ session, t, map }) => [session, t, map]),
      );
    },
    async movesOf(sessions) {
      return connection.all<MapMove>(
        `SELECT session, t, map FROM map_moves WHERE session ${IN_LIST} ORDER BY t`,
        JSON.stringify(sessions),
      );
    },
    async removeMoves(sessions) {
      connection.run(`DELETE FROM map_moves WHERE session ${IN_LIST}`, JSON.stringify(sessions));
    },
  };
}
