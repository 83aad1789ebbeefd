import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { startRestartableCollector, startSteadyGames } from '../support/outage';

/** Far above the agents' work, which is printed, and far below a wait for the network. */
const STALL_MS = 250;

test('stopping the collector for a minute loses nothing and stalls no frame, under each agent', async () => {
  const collector = await startRestartableCollector();
  const games = startSteadyGames(collector.url, 20);
  await games.waitForFrames(100);
  await collector.stop('SIGTERM');
  await sleep(60_000);
  await collector.start();
  await games.waitForFrames(250);
  const summaries = await games.finishAndCheck(collector);
  console.table(summaries);
  expect(summaries.filter(({ worstMs }) => worstMs > STALL_MS)).toEqual([]);
});
