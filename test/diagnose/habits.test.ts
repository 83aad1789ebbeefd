import { expect, test } from 'vitest';
import { batchFromEvents } from '@/lib/wire/batch';
import { findingsInMemory, streamsOf } from '../bench/diagnosis/in-memory';
import { seededRandom } from '../support/random';
import { playArena } from './support/arena';
import { findingsOf } from './support/diagnose';
import { HABITS } from './support/habits';
import { honest, scripted, serverEvents } from './support/script';

async function accusationsOf(habit, changes) {
  const events = HABITS[habit](playArena({ tickRate: 30, claimMs: 0, speed: 3, ...changes }), seededRandom(1));
  const findings = await findingsInMemory(streamsOf([batchFromEvents(events)]));
  return findings.filter(({ verdict }) => verdict === 'cheat').map(({ cause }) => cause);
}

test.each(Object.keys(HABITS))('with %s, accuses a fast walker and no honest one', async (habit) => {
  const link = { seed: 41, authority: 'trust', jitterMs: 20, stallsPerMinute: 1 };
  expect(await accusationsOf(habit, { ...link, durationMs: 120_000 })).toEqual([]);
  const fault = { kind: 'speed-hack', start: 15_000, end: 35_000, magnitude: 1.5 };
  expect(await accusationsOf(habit, { ...link, stallsPerMinute: 0, fault })).toEqual(['speed-hack']);
});

test.each([
  ['one short jump', [6], 'unknown'],
  ['one long jump', [40], 'teleport-hack'],
  ['two short jumps', [6, 6], 'teleport-hack'],
])('without claims, judges %s after a long rest', async (_, jumps, cause) => {
  const server = (ms) => [
    jumps.reduce(
      (col, tiles, place) => col + (ms > 2000 + 18_000 * (place + 1) ? tiles : 0),
      honest(Math.min(ms, 2000))[0],
    ),
    40,
  ];
  const session = scripted({ durationMs: 45_000, server, client: () => undefined });
  expect(await findingsOf([...serverEvents(45_000), ...session])).toMatchObject([{ kind: 'illegal-move', cause }]);
});
