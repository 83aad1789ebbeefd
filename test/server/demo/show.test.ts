import { expect, it, onTestFinished } from 'vitest';
import { findEventError } from '@/lib/model/validate-event';
import { eventsFromBatch } from '@/lib/wire/batch';
import { playScenario } from '@/server/demo/play';
import { nameOf } from '@/server/demo/show/names';
import { Show } from '@/server/demo/show/show';
import { startCollector } from '../../support/collector';

async function perform(options, durationMs, sliceMs = 20_000) {
  const events = [];
  async function transport({ body }) {
    for (const event of eventsFromBatch(body)) events.push(event);
    return { status: 200, body: '{"accepted":0,"rejected":[]}' };
  }
  const show = new Show({ seed: 1, startTime: 1e12, deployAtMs: 60_000, ...options }, { transport });
  while (show.game.elapsedMs < durationMs) show.advance(sliceMs);
  const online = show.game.playersOnline;
  await show.game.close();
  return { events, online, truth: show.game.truth, of: (type) => events.filter((event) => event.type === type) };
}

it('plays a crowd that comes and goes, mostly healthy, with lag, cheats, a bad build and reports', async () => {
  const { events, of, online, truth } = await perform({ players: 44 }, 180_000);
  expect(
    events
      .filter(({ type }) => type !== 'pos')
      .map(findEventError)
      .filter(Boolean),
  ).toEqual([]);
  expect(online.length).toBeGreaterThanOrEqual(40);
  expect(online.length).toBeLessThanOrEqual(44);
  expect(new Set(of('join').map(({ player }) => player)).size).toBeGreaterThan(44);
  expect(online.map(({ name }) => name)).toContain('张三');
  expect(new Set(truth.map(({ build }) => build))).toEqual(new Set(['2.4.0', '2.4.1']));
  expect(new Set(of('mark').map(({ kind }) => kind))).toEqual(new Set(['deploy', 'bug', 'report']));

  expect(of('mark').filter(({ kind, player }) => kind === 'bug' && player === 'u1001')).toHaveLength(1);

  const acted = truth.flatMap(({ build, faults }) =>
    faults.filter((fault) => fault.acted.length > 0).map(({ kind }) => ({ kind, build })),
  );
  expect(acted.map(({ kind }) => kind)).toEqual(
    expect.arrayContaining([
      'speed-hack',
      'teleport-hack',
      'network-stall',
      'server-stall',
      'frame-offset',
      'aoi-shape',
    ]),
  );
  expect(acted.filter(({ kind, build }) => kind === 'frame-offset' && build !== '2.4.1')).toEqual([]);
  const troubled = new Set(of('correction').map(({ session, t }) => `${session} ${Math.floor(t / 10_000)}`));
  expect(troubled.size / (44 * 18)).toBeLessThan(0.15);
  const towerLevels = of('object').filter(({ id, server }) => id === 'tower-1' && server === 'eu-1');
  expect(towerLevels.map(({ level }) => level).slice(0, 2)).toEqual([2, 3]);
});

it('has no corrections when it is healthy', async () => {
  const { of } = await perform({ players: 20, healthy: true }, 100_000);
  expect(of('claim').length).toBeGreaterThan(5000);
  expect(of('correction')).toEqual([]);
});

it('plays the same game however its time is sliced', async () => {
  const linesOf = async (sliceMs) =>
    (await perform({ players: 6 }, 70_000, sliceMs)).events.map((event) => JSON.stringify(event)).sort();
  expect((await linesOf(70)).join('\n')).toBe((await linesOf(35_000)).join('\n'));
});

it('gives no two players one name', () => {
  expect(new Set(Array.from({ length: 4000 }, (_, number) => nameOf(number))).size).toBe(4000);
});

it('plays a scenario into a collector, and a bad build deployed while it is live breaks that server alone', async () => {
  const collector = await startCollector();
  onTestFinished(collector.close);
  const config = {
    seed: 1,
    players: 6,
    servers: [{ id: 'a' }, { id: 'b' }],
    faults: [{ kind: 'limit-too-low', build: 'bad' }],
  };
  const { game, stop } = await playScenario(config, { url: collector.url }, { historyMs: 20_000 });
  onTestFinished(stop);
  const sessions = async () => (await collector.getJson('/api/v1/sessions')).items;
  const before = await sessions();
  expect(before.map(({ corrections }) => corrections)).toEqual([0, 0, 0, 0, 0, 0]);
  expect(before.every(({ start, end }) => end - start > 19_000)).toBe(true);

  game.deploy('b', 'bad');
  const pulledBack = async () =>
    (await sessions()).filter(({ corrections }) => corrections > 0).map(({ server, build }) => `${server} ${build}`);
  await expect.poll(pulledBack).toEqual(['b bad', 'b bad', 'b bad']);
});
