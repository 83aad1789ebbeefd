import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { ofType, startRig } from './rig';

test('the Colyseus example delivers exactly what a real client did', async () => {
  const { collector, stored } = await startRig();
  const moves = [
    [0.1 + 0.2, 1 / 3],
    [Math.SQRT1_2, 0.5],
    [9000.125, -7],
  ];
  const args = ['test/support/games/colyseus-game.js', collector.url, JSON.stringify(moves)];
  const { stdout } = await promisify(execFile)(process.execPath, args, { timeout: 100_000 });
  const { roomId, pullBack } = JSON.parse(stdout.trim().split('\n').at(-1));

  const events = await stored();
  const stamp = { session: events[0].session, t: expect.any(Number) };
  expect(events.filter(({ session, type }) => session && type !== 'pos')).toEqual([
    { type: 'join', ...stamp, server: 'colyseus', player: 'ann', map: 'arena', instance: roomId, speed: 4 },
    ...moves.map(([col, row]) => ({ type: 'claim', ...stamp, col, row })),
    { type: 'correction', ...stamp, from: moves[2], to: moves[1] },
    { type: 'leave', ...stamp },
  ]);
  expect(ofType(events, 'pos').at(-1)).toEqual({ type: 'pos', ...stamp, ...pullBack });
  expect(ofType(events, 'tick').length).toBeGreaterThan(0);
});
