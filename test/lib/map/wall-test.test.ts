import { expect, it } from 'vitest';
import { groundFromEvents } from '@/lib/map/ground';
import { wallCrossing } from '@/lib/map/wall-test';
import { seededRandom } from '../../support/random';

const wall = (id, col, row, fields = {}) => ({
  type: 'object',
  map: 'm',
  t: 0,
  id,
  kind: 'wall',
  col,
  row,
  blocks: true,
  ...fields,
});
const groundOf = (events) => groundFromEvents(events, { map: 'm', server: 'a' });
const at = (col, row, t = 60_000) => ({ col, row, t });
const long = wall('w', 10, 0, { rows: 40 });

it('sees a move through a wall, or into one', () => {
  const ground = groundOf([long]);
  expect(wallCrossing(ground, at(9, 20), at(11, 20), 3)).toMatchObject({ kind: 'through', col: 10, row: 20 });
  expect(wallCrossing(ground, at(9.75, 20), at(10.25, 20), 1)).toMatchObject({ kind: 'through' });
  expect(wallCrossing(ground, at(9, 20), at(10, 20), 2)).toMatchObject({ kind: 'inside' });
  expect(wallCrossing(ground, at(9, 20), at(11, 20), 45)).toBeUndefined();
});

it('knows a wall only where and when it stood', () => {
  const crossing = (events, t) => wallCrossing(groundOf(events), at(9, 20, t), at(11, 20, t + 500), 3)?.kind;
  const built = [
    { ...long, t: 10_000 },
    { ...long, t: 30_000, removed: true },
  ];
  expect([5000, 11_000, 20_000, 29_000, 40_000].map((t) => crossing(built, t))).toEqual([
    undefined,
    undefined,
    'through',
    undefined,
    undefined,
  ]);
  expect(
    [{ server: 'a' }, { server: 'b' }, { instance: 'x' }, { blocks: false }].map((fields) =>
      crossing([{ ...long, ...fields }], 9000),
    ),
  ).toEqual(['through', undefined, undefined, undefined]);
});

it('is never tripped by an honest walk, however sparse its samples', () => {
  const random = seededRandom(9);
  const ground = groundOf(
    Array.from({ length: 500 }, (_, id) => wall(`${id}`, Math.floor(random() * 40), Math.floor(random() * 40))).concat({
      type: 'map',
      map: 'm',
      cols: 40,
      rows: 40,
      tileWidth: 2,
      tileHeight: 2,
    }),
  );
  const isOpen = ({ col, row }) =>
    Math.min(col, row) > 0 && Math.max(col, row) < 39 && !ground.isBlocked(Math.round(col), Math.round(row), 1);
  let cutCorners = 0;
  for (let walk = 0; walk < 3000; walk++) {
    const from = at(random() * 39, random() * 39);
    if (!isOpen(from)) continue;
    let [to, length, heading] = [from, 0, random() * 7];
    for (let steps = 10 + random() * 150; steps > 0; steps--) {
      const next = at(to.col + 0.05 * Math.cos(heading), to.row + 0.05 * Math.sin(heading));
      if (isOpen(next)) [to, length] = [next, length + 0.05];
      heading += isOpen(next) ? 0.02 : 0.4;
    }
    if (!isOpen(at((from.col + to.col) / 2, (from.row + to.row) / 2))) cutCorners++;
    expect(wallCrossing(ground, from, to, length)).toBeUndefined();
  }
  expect(cutCorners).toBeGreaterThan(50);
});
