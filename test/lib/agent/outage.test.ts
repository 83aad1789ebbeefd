import { test } from 'vitest';
import { startRestartableCollector, startSteadyGames } from '../../support/outage';

test('every agent plays on while the collector hangs and then dies, and loses nothing', async () => {
  const collector = await startRestartableCollector();
  const games = startSteadyGames(collector.url, 2);
  await games.waitForFrames(30);
  // A request waits an hour for its answer here, so an agent that blocked would run no more frames.
  collector.freeze();
  await games.waitForFrames(40);
  await collector.stop('SIGKILL');
  await games.waitForFrames(30);
  await collector.start();
  await games.finishAndCheck(collector);
});
