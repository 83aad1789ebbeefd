import { fileURLToPath } from 'node:url';
import base from '../vitest.config.js';

const fleetAsCollector = fileURLToPath(new URL('../test/cluster/fleet-as-collector.ts', import.meta.url));
const shared = { ...base.test, globalSetup: [], exclude: [], testTimeout: 600_000 };

/** The fleet on real clusters: shards, replicas with ZooKeeper, and a current ClickHouse. */
export default {
  test: {
    globalSetup: base.test.globalSetup,
    maxWorkers: 1,
    projects: [
      { ...base, test: { ...shared, name: 'cluster', maxWorkers: 1, include: ['test/cluster/**/*.test.ts'] } },
      {
        resolve: { alias: { ...base.resolve.alias, '../support/collector': fleetAsCollector } },
        test: { ...shared, name: 'browser', maxWorkers: 1, include: ['test/e2e/{replay,workbench}.test.ts'] },
      },
    ],
  },
};
