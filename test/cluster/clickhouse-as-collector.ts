/** Takes the place of `support/collector`, so that the server's own tests run unchanged with `--clickhouse`. */
import { basename } from 'node:path';
import { afterAll } from 'vitest';
import { startClickHouse } from '../support/clickhouse';
import { startCollector as startAlone } from '../support/collector.ts';
import { temporaryFolder } from '../support/temporary-folder';

export { fromNdjson, toNdjson } from '../support/collector.ts';

const clickHouse = await startClickHouse();
afterAll(() => clickHouse.stop());

/** A folder that is started again finds its database again. */
export function startCollector({ data = temporaryFolder(), ...flags } = {}) {
  const database = basename(data).replace(/\W/g, '_');
  return startAlone({ data, clickhouse: `${clickHouse.nodes[0].url}/${database}`, ...flags });
}
