import { afterAll, beforeAll, expect, it } from 'vitest';
import { eventsFromBatch } from '@/lib/wire/batch';
import { DEFAULT_START_TIME, simulate } from '@/server/demo/game';
import { runCli } from '../../support/cli';
import { startClickHouse, startLossyProxy } from '../../support/clickhouse';
import { startCollector } from '../../support/collector';
import { temporaryFolder } from '../../support/temporary-folder';

let clickHouse: Awaited<ReturnType<typeof startClickHouse>>;
beforeAll(async () => {
  clickHouse = await startClickHouse();
});
afterAll(() => clickHouse.stop());

async function contentsOf(...place) {
  return [(await runCli(['export', ...place])).stdout, (await runCli(['findings', '--json', ...place])).stdout];
}

it('moves a store in, resumes after a failure, and finds what ClickHouse has lost', async () => {
  const [server] = clickHouse.nodes;
  const alone = await startCollector();
  const events = [];
  const faults = [{ kind: 'speed-hack', player: 'p1', startMs: 5000, durationMs: 10_000 }];
  await simulate({ seed: 1, players: 4, faults }, 30_000, (batch) => events.push(...eventsFromBatch(batch)));
  await alone.store(events);
  await alone.engine.operations.settle();
  const period = { start: DEFAULT_START_TIME, end: DEFAULT_START_TIME + 59_999 };
  const dashboardOf = async ({ engine }) => [
    await engine.operations.series(period),
    await engine.diagnosis.problems(),
    (await engine.cases.list({})).items.map(({ player }) => player),
    await engine.sessions.list({}),
  ];
  const shownBefore = await dashboardOf(alone);
  const data = ['--data', alone.dataDir];
  const proxy = await startLossyProxy(server.url);
  const migrate = () => runCli(['migrate', ...data, '--clickhouse', proxy.url]);
  expect((await migrate()).stderr).toContain('Stop its collector first');
  await alone.close();
  const before = await contentsOf(...data);

  proxy.loseNextAcknowledgements(2, /INSERT.*isotrace_chunks/);
  expect(await migrate()).toMatchObject({ code: 2, stderr: expect.stringContaining('cannot reach ClickHouse') });
  const done = `Moved and verified. Sessions: 4. Events: ${events.length}. Findings: ${JSON.parse(before[1]).length}.\n`;
  expect(await migrate()).toMatchObject({ code: 0, stdout: done });

  for (const table of ['chunks', 'findings', 'landmarks', 'rollups'])
    await server.query(`TRUNCATE TABLE isotrace.isotrace_${table}`);
  const { code, stdout } = await migrate();
  expect(code).toBe(1);
  expect(stdout).toMatch(/lacks the events of session.*lacks the index of.*lacks the rollups/s);
  expect(stdout).toContain('lacks the finding');
  expect(await migrate()).toMatchObject({ code: 0, stdout: done });

  expect(await contentsOf('--data', temporaryFolder(), '--clickhouse', server.url)).toEqual(before);
  const dashboard = await startCollector({ data: alone.dataDir });
  await dashboard.engine.operations.settle();
  expect(await dashboardOf(dashboard)).toEqual(shownBefore);
  await dashboard.close();
  await proxy.stop();
});
