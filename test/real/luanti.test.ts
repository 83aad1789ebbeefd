import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { storedEvents } from '../lib/agent/rig';
import { startCollector } from '../support/collector';
import { startLuanti } from '../support/luanti';
import { startRestartableCollector } from '../support/outage';

test('with the mod on a real Minetest server, Isotrace tells the over-fast client from the paused server', async () => {
  const collector = await startCollector();
  const game = await startLuanti(collector.url);
  // The pauses are the script of the walk: they are what the game is doing, not waits for a result.
  await sleep(5000);
  await game.order('speed 2');
  await sleep(4000);
  await game.order('speed 1');
  await sleep(4000);
  await game.order('teleport 20');
  await sleep(10_000);

  const pausedAt = Date.now();
  game.signalServer('SIGSTOP');
  await sleep(8000);
  game.signalServer('SIGCONT');
  await sleep(20_000);
  const resetsByPause = game.resetCount();
  expect(resetsByPause).toBeGreaterThan(0);

  const sneakedAt = Date.now();
  game.sneak(true);
  await sleep(10_000);
  game.sneak(false);
  await sleep(4000);
  expect(await game.stop()).not.toMatch(/isotrace\]|ERROR/);
  expect(game.resetCount()).toBeGreaterThan(resetsByPause);

  const stored = await storedEvents(collector);
  expect(stored.filter(({ type }) => type === 'correction')).toHaveLength(game.resetCount());
  expect(stored.filter(({ type }) => type === 'effect')).toMatchObject([
    { kind: 'speed', speed: 8 },
    { kind: 'speed', speed: 4 },
    { kind: 'teleport', to: [20, expect.any(Number)] },
  ]);
  expect(stored.at(-1)).toMatchObject({ type: 'server', server: 'flat', stopped: true });

  await collector.engine.diagnosis.settle();
  const { items } = await collector.getJson('/api/v1/findings');
  await collector.close();
  // The mod anchors its clock to a whole second, so its times may be that much early.
  const sneakedFrom = sneakedAt - 1500;
  const before = items.filter(({ end }) => end < sneakedFrom);
  const largest = (findings) => findings.toSorted((one, other) => other.corrections - one.corrections)[0];
  console.table(items.map(({ start, cause, corrections }) => ({ afterPauseMs: start - pausedAt, cause, corrections })));
  expect(largest(before)).toMatchObject({ cause: 'server-stall', verdict: 'server' });
  expect(before.filter(({ verdict }) => verdict === 'cheat')).toEqual([]);
  expect(largest(items.filter(({ end }) => end >= sneakedFrom))).toMatchObject({
    cause: 'speed-hack',
    verdict: 'cheat',
  });
});

test('stopping the collector for a minute under the mod loses nothing and stalls no step', async () => {
  const collector = await startRestartableCollector();
  const game = await startLuanti(collector.url);
  const stoppedAt = Date.now();
  // First it hangs, which would hold up a mod that waited for answers, and then it is gone.
  collector.freeze();
  for (const order of ['push 3', 'mount', 'dismount']) await game.order(order);
  await sleep(30_000);
  await collector.stop('SIGKILL');
  await sleep(30_000);
  await collector.start();
  const log = await game.stop();
  expect(log).toMatch(/\[isotrace\] cannot reach the collector/);

  const { items } = await collector.getJson('/api/v1/sessions');
  const events = await collector.eventsOf(items[0].id);
  expect(events.at(-1).type).toBe('leave');
  expect(events.filter(({ type }) => type === 'effect')).toMatchObject([
    { kind: 'free', speed: 7, durationMs: 10_000 },
    { kind: 'free', id: 'e2' },
    { kind: 'end', effect: 'e2' },
  ]);
  const steps = events.filter(({ type }) => type === 'pos');
  expect(steps.map(({ frame }) => frame)).toEqual(steps.map((_, index) => steps[0].frame + index));
  expect(steps.at(-1).t - stoppedAt).toBeGreaterThan(58_000);
  const worstMs = Number(/worst step (\d+) us/.exec(log)[1]) / 1000;
  console.log(`The mod's longest step took ${worstMs} ms`);
  expect(worstMs).toBeLessThan(500);
});
