import { expect, it } from 'vitest';
import { sortRows } from '@/lib/track/order';
import { appendEvent, eventsOfRows } from '@/lib/wire/event-rows';
import { Rows } from '@/lib/wire/rows';

function sortedCols(timings) {
  const rows = new Rows();
  for (const [col, timing] of timings.entries())
    appendEvent(rows, { type: 'pos', session: 'a', col, row: 0, ...timing });
  return eventsOfRows(sortRows(rows), 'sa').map(({ col }) => col);
}

it('orders by t, then seq, then arrival', () => {
  expect(sortedCols([{ t: 2 }, { t: 1, seq: 9 }, { t: 1, seq: 3 }, { t: 2 }, { t: 0, seq: 99 }])).toEqual([
    4, 2, 1, 0, 3,
  ]);
});

it('leaves an event without seq in its place among those of the same time', () => {
  expect(sortedCols([{ t: 1, seq: 5 }, { t: 1 }, { t: 1, seq: 4 }])).toEqual([2, 1, 0]);
});
