import { expect, it } from 'vitest';
import { standingRows } from '@/lib/track/standing';
import { appendEvent, eventsOfRows } from '@/lib/wire/event-rows';
import { Rows } from '@/lib/wire/rows';

function standing(events) {
  const rows = new Rows();
  for (const event of events) appendEvent(rows, { session: 'a', ...event });
  return eventsOfRows(standingRows(rows), 'sa').map(({ session: _, ...event }) => event);
}

const pos = (t) => ({ type: 'pos', t, col: t, row: 0 });
const effect = (t, id, fields) => ({ type: 'effect', t, id, ...fields });

it('keeps the last position and the effects in force, with their acks', () => {
  const speed = effect(1, 'fast', { kind: 'speed', speed: 8 });
  const ack = { type: 'ack', t: 2, id: 'fast' };
  const longRoot = effect(4, 'long', { kind: 'root', durationMs: 500 });
  const expired = effect(3, 'hop', { kind: 'dash', to: [1, 1], durationMs: 10 });
  expect(standing([pos(0), speed, ack, expired, longRoot, pos(100)])).toEqual([speed, ack, longRoot, pos(100)]);
});

it('drops an effect that was ended, and a root that a shorter one replaced', () => {
  const events = [
    effect(1, 'fly', { kind: 'free' }),
    effect(2, 'end', { kind: 'end', effect: 'fly' }),
    effect(3, 'long', { kind: 'root', durationMs: 5000 }),
    effect(4, 'none', { kind: 'root', durationMs: 0 }),
    pos(100),
  ];
  expect(standing(events)).toEqual([pos(100)]);
});

it('folds aoi events into the set that is being synced', () => {
  const events = [
    { type: 'aoi', t: 1, enter: ['b', 'c'] },
    { type: 'aoi', t: 2, enter: ['d'], exit: ['b'] },
  ];
  expect(standing(events)).toEqual([{ type: 'aoi', t: 2, enter: ['c', 'd'] }]);
});
