import { expect, test } from 'vitest';
import { ofType, PATIENCE_MS, startRig, T0 } from './rig';

const STEP_MS = 200;

/** Two players walk at their limit; only `watched` is recorded in full. `script` holds what happens, by second. */
async function play(seconds, script) {
  const rig = await startRig();
  const agent = rig.startAgent({ tickRate: 5, recordInFull: ({ player }) => player === 'watched' });
  const join = (player) => agent.join({ session: player, player, map: 'town', speed: 4 });
  const sessions = { watched: join('watched'), other: join('other') };
  for (let ms = 0; ms <= seconds * 1000; ms += STEP_MS) {
    rig.clock.t = T0 + ms;
    agent.tick(ms / STEP_MS);
    const col = (ms / 1000) * 4;
    for (const session of Object.values(sessions)) {
      session.claim(col, 5);
      session.pos(col, 5);
    }
    await script[ms / 1000]?.({ ...sessions, agent, col, rig });
    if (ms % 4000 === 0) await agent.flush(PATIENCE_MS);
  }
  await agent.close(PATIENCE_MS);
  const events = await rig.collector.eventsOf('other');
  return { ...rig, events, seconds: ofType(events, 'pos').map(({ t }) => (t - T0) / 1000) };
}

function expectEveryStepSentOrCovered(events, untilMs) {
  const sent = new Set(ofType(events, 'pos').map(({ t }) => t));
  const gaps = ofType(events, 'gap');
  for (let t = T0; t <= T0 + untilMs; t += STEP_MS) {
    const isCovered = gaps.some((gap) => gap.t <= t && t <= gap.end);
    expect(sent.has(t), `at ${t - T0} ms`).toBe(!isCovered);
  }
}

test('sends the 30 s before a correction and the 10 s after, and a gap for all else', async () => {
  const { events, seconds, collector } = await play(300, {
    20: ({ other }) => other.effect({ kind: 'skill', name: 'wave' }),
    170: ({ other, col }) => other.correction({ from: [col + 0.1, 5], to: [col, 5] }),
  });
  expect(seconds.filter((second) => second >= 140 && second <= 180)).toHaveLength(201);
  expect(seconds.filter((second) => second > 0 && (second < 100 || second > 185))).toEqual([]);
  expectEveryStepSentOrCovered(events, 300_000);
  expect(['join', 'effect', 'correction', 'leave'].map((type) => ofType(events, type).length)).toEqual([1, 1, 1, 1]);
  expect(events.filter(({ t }) => t === T0 + 170_000).map(({ type }) => type)).toEqual(['claim', 'pos', 'correction']);
  const dropped = ofType(events, 'gap').reduce((sum, gap) => sum + gap.dropped, 0);
  expect(dropped).toBe(2 * (1501 - seconds.length));
  expect(ofType(await collector.eventsOf('watched'), 'pos')).toHaveLength(1501);
});

test('the collector never holds an event of an unrecorded stretch without its gap', async () => {
  let checked = 0;
  async function check({ rig }) {
    const events = await rig.collector.eventsOf('other');
    for (const { t } of ofType(events, 'aoi')) {
      expect(ofType(events, 'gap').some((gap) => gap.t <= t && t <= gap.end)).toBe(true);
      checked++;
    }
  }
  await play(100, { 10: ({ other }) => other.aoi({ enter: ['watched'] }), 20: check, 50: check, 99: check });
  expect(checked).toBe(1);
});

test('a report against a player sends their recent past', async () => {
  const { seconds } = await play(100, {
    80: ({ watched }) => watched.mark({ kind: 'report', text: 'too fast', accused: 'other' }),
  });
  expect(seconds.filter((second) => second >= 50 && second <= 90)).toHaveLength(201);
});

test('a session can be switched on and off while it plays', async () => {
  const { events, seconds } = await play(200, {
    80: ({ other }) => other.recordInFull(),
    120: ({ other }) => other.recordInFull(false),
  });
  expect(seconds.filter((second) => second >= 50 && second <= 120)).toHaveLength(351);
  expect(seconds.at(-1)).toBe(120);
  expectEveryStepSentOrCovered(events, 200_000);
});

test('diagnosis finds the same as when everything is recorded', async () => {
  const correct = ({ other, col }) => other.correction({ from: [col + 0.1, 5], to: [col, 5] });
  const wave = ({ other, col }) => other.effect({ kind: 'skill', name: `at ${col}` });
  const { collector, stored } = await play(300, { 20: wave, 100: correct, 260: correct });
  async function findingsOf({ engine, getJson }) {
    await engine.diagnosis.settle();
    const { items } = await getJson('/api/v1/findings?session=other');
    return items.map(({ kind, cause, start }) => `${kind} ${cause} ${start - T0}`).sort();
  }
  const inFull = await play(300, { 0: ({ other }) => other.recordInFull(), 20: wave, 100: correct, 260: correct });
  expect(ofType(await stored(), 'gap').length).toBeGreaterThan(2);
  expect(await findingsOf(collector)).toHaveLength(2);
  expect(await findingsOf(collector)).toEqual(await findingsOf(inFull.collector));
});
