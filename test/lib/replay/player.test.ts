import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { DEFAULT_TILE_SIZE } from '@/lib/geometry/transforms';
import { interestOf, syncStateOf } from '@/lib/replay/interest';
import { WINDOW_MS, windowIndexAt } from '@/lib/replay/window';
import { startCollector } from '../../support/collector';
import { lapPosition, lapsOf, playerOn } from '../../support/replay';
import { joinOf, T0, walkOf } from '../../support/walks';

const MINUTE_MS = 60_000;
let collector: Awaited<ReturnType<typeof startCollector>>;

const standing = (session, col, row, join = {}) => [
  joinOf(session, { motion: 'steps', ...join }),
  { type: 'pos', session, t: T0, col, row },
];

beforeAll(async () => {
  collector = await startCollector();
  await collector.store([
    ...lapsOf('hero', 12_000, { join: { aoiRadius: 20, aoiSpace: 'grid' } }),
    ...[1000, 9 * MINUTE_MS].map((ms) => ({ type: 'correction', session: 'hero', t: T0 + ms, to: [50, 50] })),
    { type: 'aoi', session: 'hero', t: T0, enter: ['friend', 'far-but-synced'] },
    ...lapsOf('friend', 1200, { claims: false, phase: 1 }),
    { type: 'leave', session: 'friend', t: T0 + MINUTE_MS },
    ...standing('unsynced', 50, 50),
    ...standing('far', 900, 900),
    ...standing('far-but-synced', 800, 800),
    ...standing('pet', 700, 700, { player: 'player-hero', role: 'unit' }),
    ...standing('other-server', 50, 50, { server: 'us-1' }),
    ...standing('other-instance', 50, 50, { instance: '2' }),
    ...standing('visitor', 5, 5, { map: 'cave' }),
    { type: 'effect', session: 'visitor', t: T0 + 20_000, id: 'e', kind: 'map', map: 'town', to: [52, 52] },
    { type: 'pos', session: 'visitor', t: T0 + 20_000, col: 52, row: 52 },
    ...walkOf('no-join', 100),
  ]);
  await collector.engine.sealer.seal();
});
afterAll(() => collector.close());

async function opened(subject, options = {}) {
  const playing = playerOn(collector, subject, options);
  await playing.settled();
  return playing;
}

const idsOf = ({ others }) => others.map(({ track }) => track.id).sort();

describe('a scene', () => {
  it("has those near on the same server, map and instance, the player's units, and whoever is synced", async () => {
    const { player, settled } = await opened({ session: 'hero' }, { t: T0 + 19_000 });
    expect(player.scene.centre).toEqual(lapPosition(380));
    expect(idsOf(player.scene)).toEqual(['far-but-synced', 'friend', 'pet', 'unsynced']);
    player.seek(T0 + 5 * MINUTE_MS);
    await settled();
    expect(idsOf(player.scene)).toEqual(['far-but-synced', 'pet', 'unsynced', 'visitor']);
  });

  it('sets who is synced against who is in range', async () => {
    const { scene } = (await opened({ session: 'hero' }, { t: T0 + 19_000 })).player;
    const states = scene.others.map((one) => [one.track.id, syncStateOf(one, interestOf(scene), DEFAULT_TILE_SIZE)]);
    expect(Object.fromEntries(states)).toEqual({
      friend: 'synced',
      unsynced: 'missing',
      'far-but-synced': 'extra',
      pet: 'outside',
    });
  });

  it('shows a place without a player, and loads another when the camera moves there', async () => {
    const { player } = await opened({ map: 'town', col: 50, row: 50 }, { t: T0 + 30_000 });
    expect(player.subject.server).toBe('eu-1');
    expect(idsOf(player.scene)).toEqual(['friend', 'hero', 'unsynced', 'visitor']);
    player.lookAt({ col: 900, row: 900 });
    await expect.poll(() => idsOf(player.scene)).toEqual(['far']);
  });

  it('replays a session that has only positions', async () => {
    const { scene } = (await opened({ session: 'no-join' }, { t: T0 + 1025 })).player;
    expect([scene.centre, scene.map, scene.others]).toEqual([{ col: expect.closeTo(4.1), row: 10 }, null, []]);
  });
});

describe('the player', () => {
  it('plays to the end with a bounded cache, and starts again from there', async () => {
    const { player, settled } = await opened({ session: 'hero' }, { speed: 16 });
    expect([player.state.status, player.t]).toEqual(['paused', T0]);
    player.play();
    let mostLoaded = 0;
    while (player.state.status !== 'ended') {
      player.advance(250);
      await settled();
      mostLoaded = Math.max(mostLoaded, player.loadedWindows);
    }
    expect(player.scene.centre).toEqual(lapPosition(11_999));
    expect(mostLoaded).toBeLessThan((2 * 10 * MINUTE_MS) / WINDOW_MS / 2);
    player.play();
    expect(player.t).toBe(T0);
  });

  it('loads only round the playhead, and aborts what a seek has made needless', async () => {
    const t = T0 + 5 * MINUTE_MS;
    const { player, requests, settled } = await opened({ session: 'hero' }, { t });
    expect(requests.every(({ index }) => Math.abs(index - windowIndexAt(t)) <= 1)).toBe(true);
    player.seek(T0 + 2 * MINUTE_MS);
    expect(player.state.status).toBe('buffering');
    player.seek(T0 + 8 * MINUTE_MS);
    await settled();
    const passedOver = requests.filter(({ index }) => index === windowIndexAt(T0 + 2 * MINUTE_MS));
    expect(passedOver.map(({ signal }) => signal.aborted)).toEqual([true, true]);
  });

  it('reads ahead only once both parts at the playhead have come', async () => {
    const { player, requests, settled } = await opened({ session: 'hero' }, { t: T0 + 5 * MINUTE_MS });
    const t = T0 + 2 * MINUTE_MS;
    const earlier = requests.length;
    const askedWhileBuffering = new Set();
    player.onScene(() => {
      if (player.state.status !== 'buffering') return;
      for (const { index } of requests.slice(earlier)) askedWhileBuffering.add(index);
    });
    player.seek(t);
    await settled();
    expect([...askedWhileBuffering]).toEqual([windowIndexAt(t)]);
    await expect.poll(() => requests.slice(earlier).map(({ index }) => index)).toContain(windowIndexAt(t) + 1);
  });

  it('steps frames both ways over the edge of a window, however quickly it is asked', async () => {
    const { player } = await opened({ session: 'hero' }, { t: T0 + WINDOW_MS - 100 });
    await Promise.all([1, 2, 3, 4].map(() => player.stepTo('frame', 'next')));
    expect(player.t).toBe(T0 + WINDOW_MS + 100);
    await Promise.all([1, 2, 3].map(() => player.stepTo('frame', 'previous')));
    expect(player.t).toBe(T0 + WINDOW_MS - 50);
  });

  it('jumps to corrections that are minutes away, and says when there is none', async () => {
    const { player } = await opened({ session: 'hero' }, { t: T0 + 1000 });
    expect([await player.stepTo('correction', 'next'), player.t]).toEqual([true, T0 + 9 * MINUTE_MS]);
    expect([await player.stepTo('correction', 'next'), player.t]).toEqual([false, T0 + 9 * MINUTE_MS]);
    expect([await player.stepTo('correction', 'previous'), player.t]).toEqual([true, T0 + 1000]);
  });

  it('loops a range at its speed', async () => {
    const { player } = await opened({ session: 'hero' }, { speed: 2, loop: { start: T0 + 1000, end: T0 + 1500 } });
    player.play();
    const times = [1, 2, 3].map(() => {
      player.advance(100);
      return player.t - T0;
    });
    expect(times).toEqual([1200, 1400, 1000]);
  });

  it("follows a live session's growing end, and ends when it leaves", async () => {
    const start = T0 + 60 * MINUTE_MS;
    const walk = walkOf('live', 200, { start });
    await collector.post([joinOf('live', { t: start, server: 'live-1' }), ...walk.slice(0, 100)]);
    const { player } = await opened({ session: 'live' });
    expect(player.state.status).toBe('following');
    for (let frame = 0; frame < 20; frame++) player.advance(250);
    expect([player.state.status, player.t]).toEqual(['following', walk[99].t]);

    await collector.post([...walk.slice(100), { type: 'leave', session: 'live', t: walk[199].t }]);
    await player.refresh();
    for (let frame = 0; frame < 40; frame++) player.advance(250);
    await expect.poll(() => player.scene.centre.col).toBe(walk[199].col);
    expect(player.state.status).toBe('ended');
  });

  it('fails with the reason, and recovers on retry', async () => {
    const { player, settled } = await opened({ session: 'late' });
    expect([player.state.status, player.state.error.message]).toEqual([
      'failed',
      expect.stringContaining('has expired'),
    ]);
    await collector.store(walkOf('late', 10, { start: T0 - 60 * MINUTE_MS }));
    player.retry();
    await settled();
    expect(player.state.status).toBe('paused');
  });
});

it('opens a live session at its end, asking only for windows that can exist', async () => {
  await collector.post([joinOf('newcomer', { server: 'live-1' }), ...walkOf('newcomer', 200)]);
  const { player, requests } = await opened({ session: 'newcomer' });
  expect(player.state).toMatchObject({ wantsToPlay: true, outline: { live: true } });
  expect(requests.length).toBeGreaterThan(0);
  expect(requests.map(({ index }) => index).filter((index) => !Number.isInteger(index))).toEqual([]);
});
