import { MINUTE_MS } from '@/lib/model/durations';
import { fleetFlags, startNode } from '../../cluster/processes';
import { startClickHouse } from '../../support/clickhouse';
import { COMPACT, sendAll } from '../production/collectors';
import { recordCrowds } from '../production/crowd';
import { percentile, report, shown, usageOf } from '../production/figures';

const SERVERS = 4;
const SECONDS = 120;
const ROUNDS = 4;

const cpuSecondsOf = (processes) => processes.reduce((sum, { pid }) => sum + usageOf(pid).cpuSeconds, 0);

/** From the first request until everything is on disk, diagnosed, sealed and, in a fleet, confirmed by ClickHouse. */
async function measure({ collector, dashboard, shards }, recordings, keyPrefix) {
  const parts = [[collector], dashboard === collector ? [] : [dashboard], shards];
  const cpuBefore = parts.map(cpuSecondsOf);
  const startedAt = performance.now();
  const events = await sendAll(collector.url, recordings, COMPACT, keyPrefix);
  await collector.engine.sealer.seal();
  await dashboard.engine.diagnosis.settle();
  const perSecond = events / ((performance.now() - startedAt) / 1000);
  return {
    events,
    perSecond,
    cpuMicroseconds: parts.map((part, at) => ((cpuSecondsOf(part) - cpuBefore[at]) / events) * 1e6),
  };
}

async function reportDisk({ nodes }, events) {
  const bytes = new Map();
  for (const node of nodes) {
    const tables = await node.query(`SELECT DISTINCT table FROM system.parts WHERE database = 'isotrace'`);
    for (const table of tables.trim().split('\n').filter(Boolean))
      await node.query(`OPTIMIZE TABLE isotrace.${table} FINAL`);
    const sizes = await node.query(
      `SELECT table, sum(bytes_on_disk), sum(rows) FROM system.parts WHERE active GROUP BY table`,
    );
    for (const [table, size] of sizes
      .trim()
      .split('\n')
      .map((line) => line.split('\t'))) {
      bytes.set(table, (bytes.get(table) ?? 0) + Number(size));
    }
  }
  const total = [...bytes.values()].reduce((sum, size) => sum + size, 0);
  const chunkShare = bytes.get('isotrace_chunks_shard') / total;
  report(
    "ClickHouse's disk, merged",
    `${shown(total / events)} bytes an event`,
    `${shown(100 * chunkShare, 2)}% of it chunks`,
  );
}

export async function benchIngest() {
  console.log(
    `\nIngest: 2,000 players for ${SECONDS} s, as fast as one collector takes it; medians of ${ROUNDS - 1} rounds`,
  );
  const clickHouse = await startClickHouse({ shards: 3 });
  const dashboard = await startNode('serve', fleetFlags(clickHouse));
  const collector = await startNode('collect', fleetFlags(clickHouse));
  const alone = await startNode('serve', []);
  const setUps = [
    { name: 'SQLite', collector: alone, dashboard: alone, shards: [], rounds: [] },
    { name: 'fleet', collector, dashboard, shards: clickHouse.nodes, rounds: [] },
  ];
  const firstT = (Math.floor(Date.now() / MINUTE_MS) - 3 * ROUNDS + 0.5) * MINUTE_MS;
  // By turns, so that a machine that changes its speed slows both alike.
  for (let round = 0; round < ROUNDS; round++) {
    const crowds = {
      servers: SERVERS,
      seconds: SECONDS,
      startT: firstT + 3 * round * MINUTE_MS,
      sessionPrefix: `r${round}`,
    };
    const recordings = await recordCrowds(crowds);
    for (const setUp of setUps) {
      setUp.rounds.push(await measure(setUp, recordings, `round-${round}-`));
      await setUp.dashboard.engine.operations.settle();
    }
  }
  // The first round is also spent compiling.
  const medianOf = ({ rounds }, pick) => percentile(rounds.slice(1).map(pick), 0.5);
  for (const setUp of setUps) {
    const ratio = medianOf(setUp, ({ perSecond }, at) => perSecond / setUps[0].rounds[at + 1].perSecond);
    report(
      setUp.name,
      `${shown(medianOf(setUp, ({ perSecond }) => perSecond))} events/s`,
      `${shown(ratio, 2)}× SQLite (target 0.8)`,
    );
    for (const [at, part] of ['collector', 'dashboard', 'ClickHouse'].entries()) {
      const microseconds = medianOf(setUp, ({ cpuMicroseconds }) => cpuMicroseconds[at]);
      if (microseconds > 0) report(`  the ${part}'s CPU`, `${shown(microseconds, 2)} µs an event`);
    }
  }
  await Promise.all([collector, dashboard, alone].map((node) => node.stop()));
  await reportDisk(
    clickHouse,
    setUps[1].rounds.reduce((sum, { events }) => sum + events, 0),
  );
  await clickHouse.stop();
}
