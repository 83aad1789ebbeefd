import { afterEach, beforeEach, expect, it } from 'vitest';
import { startCollector } from '../../support/collector';
import { joinOf, T0, walkOf } from '../../support/walks';

let collector: Awaited<ReturnType<typeof startCollector>>;
let clock: number;
beforeEach(async () => {
  clock = T0;
  collector = await startCollector({ now: () => clock });
});
afterEach(() => collector.close());

const idsOf = async (query) => (await collector.getJson(`/api/v1/sessions?${query}`)).items.map(({ id }) => id).sort();

it('pages through every session once, newest first', async () => {
  await collector.post(
    Array.from({ length: 25 }, (_, place) => joinOf(`s${place}`, { t: T0 + Math.floor(place / 4) })),
  );
  const sessions = [];
  for (let cursor = ''; cursor !== null; ) {
    const page = await collector.getJson(`/api/v1/sessions?limit=10&cursor=${cursor}`);
    sessions.push(...page.items);
    cursor = page.next;
  }
  expect(new Set(sessions.map(({ id }) => id)).size).toBe(25);
  expect(sessions.map(({ start }) => start)).toEqual(
    sessions.map(({ start }) => start).sort((one, other) => other - one),
  );
});

it('searches ids and names as plain text, in any case', async () => {
  await collector.post([
    joinOf('a', { name: 'Ärger 100%' }),
    joinOf('b', { name: '张三' }),
    joinOf('c', { player: 'p7' }),
  ]);
  expect(await idsOf('search=%C3%A4RGER')).toEqual(['a']);
  expect(await idsOf('search=%25')).toEqual(['a']);
  expect(await idsOf(`search=${encodeURIComponent('三')}`)).toEqual(['b']);
  expect(await idsOf('player=p7')).toEqual(['c']);
});

it('filters by a map that the session moved to, and by time', async () => {
  const moved = { type: 'effect', session: 'a', t: T0 + 5, id: 'e', kind: 'map', map: 'cave', to: [0, 0] };
  await collector.post([joinOf('a'), moved, joinOf('b')]);
  await collector.post(walkOf('b', 100));
  expect(await idsOf('map=cave')).toEqual(['a']);
  expect(await idsOf(`start=${T0 + 4000}`)).toEqual(['b']);
});

it('keeps a session whose join is late, and counts its corrections once', async () => {
  const correction = { type: 'correction', session: 'a', t: T0 + 60, to: [0, 10] };
  await collector.post([...walkOf('a', 3, { start: T0 + 50 }), correction]);
  expect(await collector.getJson('/api/v1/sessions/a')).toMatchObject({
    player: null,
    start: T0 + 50,
    live: true,
    corrections: 1,
  });
  await collector.engine.sealer.seal();
  await collector.post([joinOf('a'), { type: 'server', server: 'eu-1', t: T0 - 9, build: '1.2' }, correction]);
  expect(await collector.getJson('/api/v1/sessions/a')).toMatchObject({
    player: 'player-a',
    build: '1.2',
    start: T0,
    end: T0 + 150,
    corrections: 2,
  });
});

it('counts a session as live until it leaves, or its server restarts or falls silent', async () => {
  await collector.post(['stays', 'leaves'].map((id) => joinOf(id)).concat(joinOf('restarted', { server: 'eu-2' })));
  await collector.store([joinOf('imported', { server: 'old' })]);
  expect(await idsOf('live=true')).toEqual(['leaves', 'restarted', 'stays']);

  await collector.post([
    { type: 'leave', session: 'leaves', t: T0 + 1 },
    { type: 'server', server: 'eu-2', t: T0 + 9 },
  ]);
  expect(await idsOf('live=true')).toEqual(['stays']);
  expect(await idsOf('live=false')).toEqual(['imported', 'leaves', 'restarted']);

  clock += 20_000;
  expect(await collector.getJson('/api/v1/sessions/stays')).toMatchObject({ live: false, closed: false });
  clock += 60_000;
  expect(await collector.getJson('/api/v1/sessions/stays')).toMatchObject({ live: false, closed: true });
});

it('makes no session of a mark alone', async () => {
  await collector.post([{ type: 'mark', t: T0, text: 'lag', session: 'ghost' }]);
  expect(await idsOf('')).toEqual([]);
});

it.each([
  ['limit=0', '"limit" must be at least 1, found "0"'],
  ['start=yesterday', '"start" must be a finite number, found "yesterday"'],
  ['cursor=abc', '"cursor" must be the "next" of an earlier page of this list'],
])('names what is wrong with ?%s', async (query, error) => {
  const response = await collector.request(`/api/v1/sessions?${query}`);
  expect([response.status, (await response.json()).error]).toEqual([400, error]);
});
