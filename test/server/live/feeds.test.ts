import { io } from 'socket.io-client';
import { expect, it, onTestFinished } from 'vitest';
import { joinOf, T0 } from '../../support/walks';
import { correctionAt, standing, startRig } from '../operations/rig';

async function view({ collector }, feed, query = {}, { isReading = true } = {}) {
  const socket = io(collector.url, { transports: ['websocket'], reconnection: false });
  onTestFinished(() => void socket.close());
  const messages = [];
  socket.on('feed', (_, payload, acknowledge) => {
    messages.push(payload);
    if (isReading) acknowledge();
  });
  const refusal = await socket.emitWithAck(`subscribe:${feed}`, { id: 1, query });
  return { socket, messages, refusal, latest: () => messages.at(-1) };
}

it('pushes a correction to the figures, and says that the findings changed', async () => {
  const rig = await startRig(T0 + 10_000);
  const [pulse, series, findings] = await Promise.all(['pulse', 'series', 'findings'].map((feed) => view(rig, feed)));
  await expect.poll(pulse.latest).toMatchObject({ total: { players: null, rate: null } });
  await rig.collector.post([joinOf('a'), joinOf('b'), ...standing('a', T0, T0 + 9000), correctionAt('a', T0 + 5000)]);
  await expect
    .poll(pulse.latest)
    .toMatchObject({ total: { players: 2, corrections: 1, pulledShare: 0.5 }, worst: { server: 'eu-1' } });
  await expect.poll(() => series.latest()?.total.corrections).toBe(1);
  await expect.poll(findings.latest).toBeGreaterThan(0);
});

it('sends only the visible part of one map', async () => {
  const rig = await startRig(T0 + 10_000);
  const at = (session, place, fields = {}) => [
    joinOf(session, fields),
    ...standing(session, T0, T0 + 9000, place),
    correctionAt(session, T0 + 1, place),
  ];
  await rig.send([...at('near', [5, 6]), ...at('far', [500, 6]), ...at('below', [5, 6], { map: 'cave' })]);
  const { latest } = await view(rig, 'live-map', { map: 'town', minCol: 0, minRow: 0, maxCol: 50, maxRow: 50 });
  await expect
    .poll(latest)
    .toMatchObject({ online: 2, movers: [['near', 5, 6, true, 'player-near']], corrections: [{ session: 'near' }] });
});

it('refuses a bad query by its field, and too many subscriptions', async () => {
  const { socket, refusal } = await view(await startRig(), 'series', { spanMs: -1 });
  expect(refusal).toEqual({ code: 'bad-input', error: expect.stringContaining('"spanMs"') });
  const answers = await Promise.all(
    Array.from({ length: 17 }, (_, id) => socket.emitWithAck('subscribe:findings', { id })),
  );
  expect(answers.filter(Boolean)).toMatchObject([{ code: 'overloaded' }]);
});

it('queues nothing for a viewer that does not keep up, and then cuts it off', async () => {
  const rig = await startRig(T0 + 10_000);
  const slow = await view(rig, 'pulse', {}, { isReading: false });
  const quick = await view(rig, 'pulse');
  for (let count = 1; count <= 3; count++) {
    await rig.collector.post([correctionAt('a', T0 + count)]);
    await expect.poll(() => quick.latest()?.total.corrections).toBe(count);
  }
  await expect.poll(() => slow.socket.connected).toBe(false);
  expect([slow.messages.length, quick.socket.connected]).toEqual([1, true]);
});
