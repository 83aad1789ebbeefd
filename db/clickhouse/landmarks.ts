import type { LandmarkStore } from '../landmarks';
import { DEFAULT_PAGE_SIZE, keyFromCursor, pageOfRows } from '../paging';
import type { Cluster } from './cluster';
import { number, text } from './row-binary';
import { allOf, given, sql } from './sql';

const LANDMARK = { t: number('t'), node: number('node'), id: number('id'), event: text('event') };

export function clickHouseLandmarks(cluster: Cluster): LandmarkStore {
  return {
    async list(query) {
      const { limit = DEFAULT_PAGE_SIZE } = query;
      const [beyond, order] = query.newestFirst ? [sql`<`, sql`DESC`] : [sql`>`, sql`ASC`];
      const [t, node, id] = keyFromCursor(query.cursor, 3).map(Number);
      const where = allOf([
        given('type = ?', query.type),
        given('server = ?', query.server),
        given('map = ?', query.map),
        given('session = ?', query.session),
        given('player = ?', query.player),
        given(query.type === 'gap' ? 'end_t >= ?' : 't >= ?', query.start),
        given('t <= ?', query.end),
        query.cursor === undefined
          ? undefined
          : sql`t ${beyond} ${t} OR (t = ${t} AND (node ${beyond} ${node} OR (node = ${node} AND id ${beyond} ${id})))`,
      ]);
      const rows = await cluster.select(
        LANDMARK,
        sql`FROM ${cluster.table('landmarks')} FINAL WHERE ${where}
            ORDER BY t ${order}, node ${order}, id ${order} LIMIT ${limit + 1}`,
      );
      return pageOfRows(
        rows,
        limit,
        (row) => [row.t, row.node, row.id],
        (row) => JSON.parse(row.event),
      );
    },
  };
}
