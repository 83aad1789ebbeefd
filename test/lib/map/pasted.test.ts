import { expect, it } from 'vitest';
import { readPasted } from '@/lib/map/pasted';

const positionsOf = (text, space, count) => readPasted(text, space, count).lines.map(({ positions }) => positions);

it.each([
  '12.5, -7',
  '12.5 -7',
  '12,5;-7',
  '2026-03-01 12:00:01.250 uid 9 moved to (12.5, -7) in 30 ms',
  '12:00:01 protocol=3 row=-7 col=12.5',
  '{"type":"pos","t":1700000000000,"col":12.5,"row":-7}',
  'frame,row,col,hp\r\n1,-7,12.5,100',
])('reads the position in %j', (text) => {
  expect(positionsOf(text, 'grid', 1)).toEqual([[[12.5, -7]]]);
});

it.each([
  '1,2,3,4',
  'server (3, 4) client (1, 2)',
  '{"type":"claim","col":1,"row":2,"expected":[3,4]}',
  'server_col\tserver_row\tclient_col\tclient_row\n3\t4\t1\t2',
])('puts the client first in %j', (text) => {
  expect(positionsOf(text, 'grid', 2)).toEqual([
    [
      [1, 2],
      [3, 4],
    ],
  ]);
});

it('names the lines that it could not read', () => {
  expect(readPasted('index=5\n\nlogin ok\n77', 'index', 1)).toEqual({
    lines: [
      { line: 1, positions: [[5]] },
      { line: 4, positions: [[77]] },
    ],
    skipped: [3],
  });
});
