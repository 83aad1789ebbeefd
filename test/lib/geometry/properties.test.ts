import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { tilesInAoi } from '@/lib/geometry/aoi';
import { depthOrder } from '@/lib/geometry/depth';
import { findPath } from '@/lib/geometry/path';
import { staggeredFromTile, tileFromStaggered } from '@/lib/geometry/stagger';
import { indexFromTile, tileFromIndex, tileFromWorld, worldFromGrid } from '@/lib/geometry/transforms';
import { fencePieces, imageCorner, stackTops } from '@/lib/map/object-layout';

const check = (property, numRuns = 300) => fc.assert(property, { seed: 5, numRuns });
const whole = (min, max) => fc.integer({ min, max });
const side = fc.constantFrom(0.6, 0.2, 1, 2, 7, 20, 40, 64, 110, 232);
const size = fc.record({ tileWidth: side, tileHeight: side });
const tile = fc.record({ col: whole(-5000, 5000), row: whole(-5000, 5000) });
const square = (reach) =>
  Array.from({ length: (2 * reach + 1) ** 2 }, (_, at) => [
    (at % (2 * reach + 1)) - reach,
    Math.floor(at / (2 * reach + 1)) - reach,
  ]);

describe('transforms', () => {
  it('put a point on the one tile whose diamond holds it', () => {
    check(
      fc.property(size, tile, whole(-300, 300), whole(-300, 300), (each, near, across, down) => {
        const centre = worldFromGrid(near, each);
        const [a, b] = [each.tileWidth / 2, each.tileHeight / 2];
        const point = { x: centre.x + ((across + 0.3) / 100) * a, y: centre.y + (down / 100) * b };
        const holders = square(4)
          .map(([cols, rows]) => ({ col: near.col + cols, row: near.row + rows }))
          .filter(
            ({ col, row }) => Math.abs(point.x - (col - row) * a) / a + Math.abs(point.y - (col + row) * b) / b < 1,
          );
        expect([tileFromWorld(point, each)]).toEqual(holders);
      }),
    );
  });

  it('give a shared edge to the larger col and row at any tile size', () => {
    check(
      fc.property(size, tile, (each, { col, row }) => {
        expect(tileFromWorld(worldFromGrid({ col: col - 0.5, row: row - 0.5 }, each), each)).toEqual({ col, row });
      }),
    );
  });

  it('number tiles row by row', () => {
    check(
      fc.property(whole(1, 40), whole(1, 10), (width, height) => {
        const tiles = Array.from({ length: height }, (_, row) =>
          Array.from({ length: width }, (_, col) => ({ col, row })),
        ).flat();
        expect(tiles.map((each) => indexFromTile(each, width))).toEqual([...tiles.keys()]);
        expect(tiles.map((_, index) => tileFromIndex(index, width))).toEqual(tiles);
      }),
      40,
    );
  });

  it('keep a staggered tile where Tiled draws it', () => {
    const stagger = fc.record({ axis: fc.constantFrom('x', 'y'), index: fc.constantFrom('odd', 'even') });
    const drawnAt = (x, y, { axis, index }) => {
      const shift = (Math.abs((axis === 'y' ? y : x) % 2) === 1) === (index === 'odd') ? 0.5 : 0;
      return axis === 'y' ? [(x + shift) * 64, y * 16] : [x * 32, (y + shift) * 32];
    };
    check(
      fc.property(stagger, whole(-50, 50), whole(-50, 50), (each, x, y) => {
        const converted = tileFromStaggered(x, y, each);
        const world = worldFromGrid(converted, { tileWidth: 64, tileHeight: 32 });
        const [originX, originY] = drawnAt(0, 0, each);
        expect([world.x + originX + 0, world.y + originY + 0]).toEqual(drawnAt(x, y, each));
        expect(Number.isInteger(converted.col)).toBe(true);
        expect(staggeredFromTile(converted, each)).toEqual({ x, y });
      }),
    );
  });
});

it('finds in two passes the tiles that brute force finds in range', () => {
  const wholeSide = whole(1, 40).map((half) => 2 * half);
  check(
    fc.property(wholeSide, wholeSide, whole(1, 120), (tileWidth, tileHeight, tenths) => {
      const radius = Math.ceil((tenths * Math.min(tileWidth, tileHeight)) / 20);
      const expected = square(40)
        .filter(
          ([col, row]) => (((col - row) * tileWidth) / 2) ** 2 + (((col + row) * tileHeight) / 2) ** 2 < radius ** 2,
        )
        .map(([col, row]) => ({ col: col + 7, row: row - 3 }));
      expect(tilesInAoi({ col: 7, row: -3 }, { space: 'world', radius }, { tileWidth, tileHeight })).toEqual(expected);
    }),
    100,
  );
});

it('draws whatever is behind first, beside long footprints too', () => {
  const footprint = fc.record({
    col: whole(0, 16),
    row: whole(0, 16),
    cols: fc.constantFrom(1, 1, 2, 9),
    rows: fc.constantFrom(1, 1, 2, 9),
  });
  const tilesOf = ({ col, row, cols, rows }) =>
    Array.from({ length: cols * rows }, (_, at) => [col + (at % cols), row + Math.floor(at / cols)]);
  const somePair = (one, other, test) =>
    tilesOf(one).some((first) => tilesOf(other).some((second) => test(first, second)));
  const hides = ([col, row], [backCol, backRow]) =>
    Math.abs(col - row - backCol + backRow) <= 1 && col + row > backCol + backRow;
  check(
    fc.property(fc.array(footprint, { minLength: 10, maxLength: 24 }), (candidates) => {
      const placed = [];
      for (const each of candidates) {
        if (!placed.some((other) => somePair(each, other, (one, two) => one[0] === two[0] && one[1] === two[1])))
          placed.push(each);
      }
      const order = depthOrder(placed);
      expect(new Set(order)).toEqual(new Set(placed));
      expect(order.filter((early, at) => order.slice(at + 1).some((late) => somePair(early, late, hides)))).toEqual([]);
    }),
  );
});

it('finds the cheapest path that relaxing every tile finds', () => {
  check(
    fc.property(
      fc.array(fc.constantFrom(0.5, 1, 1, 3, Infinity), { minLength: 64, maxLength: 64 }),
      whole(1, 63),
      (costs, goal) => {
        const costAt = (col, row) => (col < 0 || col > 7 || row < 0 || row > 7 ? Infinity : costs[row * 8 + col]);
        const best = costs.map((_, at) => (at === 0 ? 0 : Infinity));
        for (let round = 0; round < 64; round++) {
          for (let at = 1; at < 64; at++) {
            const around = [at % 8 > 0 && at - 1, at % 8 < 7 && at + 1, at - 8, at + 8].map(
              (other) => best[other] ?? Infinity,
            );
            best[at] = Math.min(best[at], Math.min(...around) + costs[at]);
          }
        }
        const found = findPath({ col: 0, row: 0 }, tileFromIndex(goal, 8), { costAt, leastCost: 0.5 });
        expect(found.cost ?? Infinity).toBe(best[goal]);
        expect(found.path?.slice(1).reduce((sum, { col, row }) => sum + costAt(col, row), 0)).toBe(found.cost);
      },
    ),
    150,
  );
});

describe('an object', () => {
  const footprint = { col: 4, row: 2, cols: 3, rows: 2 };

  it('is pinned at the left vertex of its last row, less the bias', () => {
    expect(
      imageCorner(footprint, { width: 100, height: 90 }, { x: 5, y: 60 }, { tileWidth: 40, tileHeight: 20 }),
    ).toEqual({ x: 20 - 20 - 5, y: 70 - 60 });
  });

  it('has a fence of one a, 2W - 1 b, 2L - 1 c and one d, behind and in front of it', () => {
    const order = depthOrder([...fencePieces(footprint), footprint]).map(({ piece = '#' }) => piece);
    expect(order.toSorted().join('')).toBe('#abbbcccccd');
    expect(order.indexOf('#')).toBe(5);
  });

  it('stacks edge to edge, or sunk by the overlap', () => {
    expect(stackTops([50, 20, 20, 30], 0)).toEqual([0, -20, -40, -70]);
    expect(stackTops([50, 20, 30], 8)).toEqual([0, -12, -34]);
  });
});
