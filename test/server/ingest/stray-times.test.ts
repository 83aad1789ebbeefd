import { beforeAll, expect, it } from 'vitest';
import { startCollector } from '../../support/collector';
import { joinOf, T0 } from '../../support/walks';
import { correctionAt, DAY, MINUTE, standing } from '../operations/rig';

const STRAYS = {
  pos: { session: 'odd', col: 5, row: 5 },
  correction: { session: 'odd', to: [5, 5] },
  tick: { server: 'eu-1', durationMs: 4 },
  server: { server: 'eu-1', build: '1.0' },
};

function minuteOfPlay(sessions, minute) {
  const start = T0 + minute * MINUTE;
  const ticks = standing('', start, start + 59_000).map(({ t }) => ({
    type: 'tick',
    server: 'eu-1',
    t,
    durationMs: 4,
  }));
  return [
    ...ticks,
    ...sessions.flatMap((id) => [...standing(id, start, start + 59_000), correctionAt(id, start + 30_000)]),
  ];
}

/** Three minutes of two players, a third who is there for part of the first, and all that is then shown of them. */
async function play(strays) {
  let clock = T0 + MINUTE;
  const flags = { now: () => clock, retentionDays: 1 };
  let collector = await startCollector(flags);
  const get = (path) => collector.getJson(`/api/v1${path}`);
  async function send(events) {
    expect(await (await collector.post(events)).json()).toMatchObject({ rejected: [] });
    await collector.engine.operations.settle();
  }
  async function look() {
    const { total } = await get(`/summary?start=${T0}&end=${T0 + 3 * MINUTE - 1}`);
    const isOthers = ({ session }) => session !== 'odd';
    return {
      total,
      sessions: (await get('/sessions')).items.filter(isOthers),
      live: (await get('/sessions?live=true')).items.filter(isOthers).map(({ id }) => id),
      findings: (await get('/findings')).items.filter(isOthers),
      events: await collector.eventsOf('a'),
    };
  }
  try {
    await send([
      { type: 'server', server: 'eu-1', t: T0, build: '1.0' },
      ...[joinOf('a'), joinOf('b'), ...minuteOfPlay(['a', 'b'], 0)],
      ...[joinOf('odd', { t: T0 + 20_000 }), ...standing('odd', T0 + 20_000, T0 + 40_000), ...strays],
      { type: 'leave', session: 'odd', t: T0 + 40_000 },
    ]);
    for (const minute of [1, 2]) {
      clock += MINUTE;
      await send(minuteOfPlay(['a', 'b'], minute));
    }
    const recent = await look();
    clock += 60 * MINUTE;
    await collector.close();
    collector = await startCollector({ ...flags, data: collector.dataDir });
    await collector.engine.storage.tidy();
    const stored = await look();
    clock += DAY;
    await collector.engine.storage.tidy();
    return { recent, stored, kept: (await get('/sessions')).items };
  } finally {
    await collector.close();
  }
}

let undisturbed: Awaited<ReturnType<typeof play>>;
beforeAll(async () => {
  undisturbed = await play([]);
  expect(undisturbed).toMatchObject({
    recent: { total: { corrections: 6 }, live: ['b', 'a'] },
    stored: { total: { corrections: 6 } },
    kept: [],
  });
});

// Seconds or microseconds for milliseconds, and what is no date at all.
const TIMES = [T0 / 1000, T0 * 1000, -1e300, 1e300];

it.each(Object.keys(STRAYS).flatMap((type) => TIMES.map((t) => ({ type, t }))))(
  'a $type at $t changes no figure, no other session and no expiry',
  async ({ type, t }) => {
    expect(await play([{ type, t, ...STRAYS[type] }])).toEqual(undisturbed);
  },
);
