import fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { createAgent } from '@/lib/agent';
import { batchFromEvents, eventsFromBatch, readBatch } from '@/lib/wire/batch';
import { ofType, PATIENCE_MS, startRig, T0 } from './rig';

const PLAYER = { session: 's1', player: 'p1', map: 'town' };

function capturingAgent(options = {}) {
  const bodies = [];
  async function transport({ body }) {
    bodies.push(body);
    return { status: 200, body: '{"accepted":0,"rejected":[]}' };
  }
  const agent = createAgent({ server: 'world', transport, ...options });
  return { agent, bodies, events: () => bodies.flatMap(eventsFromBatch) };
}

function busyWait(ms) {
  for (const until = performance.now() + ms; performance.now() < until; );
}

test('any mix of calls gives the bytes that the general encoder gives for the same events', async () => {
  const number = fc.oneof(
    fc.double(),
    fc.integer(),
    fc.integer().map((value) => value / 1024),
  );
  const optional = (arbitrary) => fc.option(arbitrary, { nil: undefined });
  const details = fc.record(
    {
      height: number,
      clientFrame: number,
      clientT: number,
      rttMs: number,
      expected: fc.tuple(number, number),
      seq: fc.nat(),
      hp: fc.string(),
    },
    { requiredKeys: [] },
  );
  const call = fc.record({ isClaim: fc.boolean(), col: number, row: number, height: optional(number), details });
  const property = fc.asyncProperty(fc.array(call, { maxLength: 40 }), optional(fc.nat()), async (calls, frame) => {
    let t = T0;
    const { agent, bodies } = capturingAgent({ now: () => t });
    const session = agent.join(PLAYER);
    await agent.flush();
    agent.tick(frame);
    const expected = [{ type: 'tick', server: 'world', t, frame }];
    for (const { isClaim, col, row, height, details } of calls) {
      t += 7;
      if (isClaim) session.claim(col, row, details);
      else session.pos(col, row, height);
      const fields = isClaim ? { ...details, type: 'claim' } : { height, type: 'pos' };
      expected.push({ ...fields, session: 's1', t, frame, col, row });
    }
    await agent.flush();
    const reference = batchFromEvents(expected);
    expect(eventsFromBatch(bodies[1])).toEqual(eventsFromBatch(reference));
    // An event that is text may order its keys otherwise, but not differ in size.
    expect(bodies[1].length).toBe(reference.length);
    await agent.close();
  });
  await fc.assert(property, { seed: 1, numRuns: 60 });
});

test('a host that never yields loses nothing and keeps its order, in batches of a bounded size', async () => {
  let t = T0;
  const { agent, bodies, events } = capturingAgent({ now: () => t, maxQueueBytes: 2 ** 26 });
  const sessions = ['a', 'b', 'c'].map((session) => agent.join({ ...PLAYER, session }));
  const data = { note: 'é'.repeat(30_000) };
  for (let step = 0; step < 600; step++, t++) {
    for (const session of sessions) session.pos(step, 0, undefined, step < 200 ? data : undefined);
  }
  await agent.close(PATIENCE_MS);
  const cols = events().flatMap(({ session, type, col }) => (session === 'b' && type === 'pos' ? [col] : []));
  expect(cols).toEqual(Array.from({ length: 600 }, (_, step) => step));
  expect(Math.max(...bodies.map(({ length }) => length))).toBeLessThan(512 * 1024);
});

test('the host runs between the slices of a large flush', async () => {
  const { agent, bodies } = capturingAgent();
  const sessions = Array.from({ length: 1000 }, () => agent.join({ player: 'p', map: 'm' }));
  await agent.flush();
  for (let step = 0; step < 100; step++) for (const session of sessions) session.pos(step, 0);
  let turns = 0;
  let isFlushing = true;
  const turn = () => isFlushing && ++turns && setImmediate(turn);
  setImmediate(turn);
  await agent.flush();
  isFlushing = false;
  expect(turns).toBeGreaterThanOrEqual(5);
  expect(bodies.slice(1).flatMap((body) => readBatch(body))).toHaveLength(1000);
  await agent.close();
});

describe('the default clock', () => {
  test("gives a frame's positions its tick's time, and anything later its own", async () => {
    const { agent, events } = capturingAgent();
    const [a, b, c] = ['a', 'b', 'c'].map((session) => agent.join({ ...PLAYER, session }));
    agent.tick(1);
    busyWait(3);
    a.pos(0, 0);
    b.pos(1, 0);
    a.pos(2, 0);
    await null;
    busyWait(3);
    c.pos(3, 0);
    await agent.close();
    const [tick] = ofType(events(), 'tick');
    const times = ofType(events(), 'pos')
      .sort((one, other) => one.col - other.col)
      .map(({ t }) => t - tick.t);
    expect(times.slice(0, 2)).toEqual([0, 0]);
    expect(times[2]).toBeGreaterThanOrEqual(2);
    expect(times[3]).toBeGreaterThanOrEqual(times[2] + 2);
    expect(Math.abs(tick.t - Date.now())).toBeLessThan(PATIENCE_MS);
  });
});

describe('no call throws', () => {
  const circular = {};
  circular.self = circular;
  const revoked = Proxy.revocable({}, {});
  revoked.revoke();
  const fail = () => {
    throw Object.create(null);
  };
  const hostile = new Proxy({}, { get: fail, ownKeys: fail });
  const AWKWARD = [
    ...[undefined, null, NaN, -1, 1n, '', '\ud800', Symbol('s'), [], fail, circular, revoked.proxy, hostile],
    ...[Object.create(null), { t: 'now' }, { data: circular }, { session: Symbol('s') }, { toJSON: () => undefined }],
    ...[{ type: 'constructor', session: 's1' }, { text: 'x'.repeat(70_000) }, { type: 'gap', server: 'w', end: 'x' }],
  ];
  const methodsOf = (object, ...skipped) =>
    Object.getOwnPropertyNames(Object.getPrototypeOf(object)).filter((name) => !skipped.includes(name));

  test('whatever it is given, and the good events still arrive', async () => {
    const { startAgent, collector, errors } = await startRig();
    const agent = startAgent();
    const good = agent.join({ ...PLAYER, session: 'good' });
    const session = agent.join(PLAYER);
    for (const value of AWKWARD) {
      for (const args of [[value], [value, value, value, value], [1, 2, value], [1, 2, 3, value]]) {
        for (const name of ['server', 'tick', 'join', 'map', 'object', 'mark', 'gap', 'event']) agent[name](...args);
        for (const name of methodsOf(session, 'constructor', 'record')) session[name](...args);
      }
      good.pos(1, 2);
    }
    expect(await agent.flush(PATIENCE_MS)).toBe(true);
    for (const value of AWKWARD) expect(await agent.flush(value)).toBe(true);
    expect(ofType(await collector.eventsOf('good'), 'pos')).toHaveLength(AWKWARD.length);
    expect(agent.stats().dropped).toBe(0);
    expect(errors).toContain('a mark event is over the limit of 65536 bytes');
  });

  test.each([
    ...['server', 'token', 'build', 'tickRate', 'flushIntervalMs', 'maxQueueBytes', 'maxSpoolBytes', 'recordInFull'],
    ...['lookBackMs', 'requestTimeoutMs', 'minRetryDelayMs', 'onError', 'now', 'random', 'transport'],
  ])('whatever the option %s is', async (name) => {
    onTestFinished(vi.spyOn(console, 'warn').mockReturnValue().mockRestore);
    for (const value of [-1, Infinity, Symbol('s'), hostile, fail, async () => null]) {
      // A transport of the wrong kind falls back to HTTP, so the URL is one that cannot be dialled.
      const transport = async () => ({ status: 503 });
      const agent = createAgent({ server: 'w', url: 'not a URL', onError() {}, transport, [name]: value });
      agent.join(PLAYER).pos(1, 2);
      expect(await agent.close(2)).toMatchObject({ accepted: 0, queuedBytes: 0 });
    }
  });

  test('when onError records through the agent, and fails again', async () => {
    let reports = 0;
    const { agent } = capturingAgent({
      onError() {
        reports++;
        agent.mark({ text: 1n });
      },
    });
    agent.mark({ text: 1n });
    expect(reports).toBe(1);
    await agent.close();
  });
});
