/** Takes the place of `support/collector` in the browser tests, which then run unchanged on a three-shard fleet. */
import { CLUSTER_NAME, startClickHouse } from '../support/clickhouse';
import { startFleet } from '../support/fleet';

export { fromNdjson, toNdjson } from '../support/collector.ts';

export async function startCollector(flags = {}) {
  const clickHouse = await startClickHouse({ shards: 3 });
  const urls = clickHouse.nodes.map(({ url }) => url);
  const fleet = await startFleet({ urls, clickhouseCluster: CLUSTER_NAME, ...flags });
  const [collector] = fleet.collectors;
  return {
    ...fleet.dashboard,
    async post(events, headers = {}) {
      const response = await collector.post(events, headers);
      // A test may look at once, and a fleet's lists are a second behind.
      await fleet.dashboard.engine.diagnosis.settle();
      return response;
    },
    /** Sealed, so that it is read from ClickHouse and not from the collector's memory. */
    async store(events) {
      await collector.store(events);
      await collector.engine.sealer.seal();
      await fleet.settle();
    },
    async close() {
      await fleet.close();
      await clickHouse.stop();
    },
  };
}
