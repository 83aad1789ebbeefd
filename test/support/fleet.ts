import { batchFromEvents } from '@/lib/wire/batch';
import { startCollector } from './collector';

let databaseCount = 0;

/**
 * A dashboard and its collectors in this process, in a new database of a running ClickHouse. `flags` go to every
 * node. A collector's `store` takes events as an import would, and does not wait for the fleet.
 */
export async function startFleet({ urls, names = ['east', 'west'], collectorFlags = {}, ...flags }) {
  const database = `fleet_${process.pid}_${++databaseCount}`;
  const clickhouse = urls.map((url) => `${url}/${database}`);
  const started = [];

  async function startNode(options) {
    const node = await startCollector({ clickhouse, logLevel: 'silent', ...flags, ...options });
    started.push(node);
    return node;
  }

  /** With the `data` of one that was closed, it starts that one again. */
  async function addCollector(name, options = {}) {
    const { data: _, ...shared } = flags;
    const collector = await startNode({
      ...shared,
      data: undefined,
      isCollectorOnly: true,
      name,
      ...collectorFlags,
      ...options,
    });
    async function store(events) {
      const result = { accepted: events.length, rejected: [] };
      await collector.engine.ingest.append({ body: batchFromEvents(events), result, source: 'import' });
    }
    return { ...collector, store };
  }

  const dashboard = await startNode({});
  const collectors = [];
  for (const name of names) collectors.push(await addCollector(name));
  const settle = () => dashboard.engine.operations.settle();
  await settle();
  const close = () => Promise.all(started.map((node) => node.close()));
  return { dashboard, collectors, clickhouse, database, addCollector, startNode, settle, close };
}
