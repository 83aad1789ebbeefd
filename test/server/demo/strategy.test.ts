import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { marches, quarry, riverside } from '@/server/demo/game';
import { bodiesInRange } from '@/server/demo/game/aoi';
import { GameMap } from '@/server/demo/game/world/game-map';
import { findPath, isReachable } from '@/server/demo/game/world/pathfinding';
import { distance, pairsOf, placeOf, record } from './record';

const worldDistance = ([col, row], [otherCol, otherRow]) =>
  Math.hypot((col - row - otherCol + otherRow) * 32, (col + row - otherCol - otherRow) * 16);

const war = (faults = []) => record({ servers: [{ id: 'war', realm: 'strategy' }], players: 6, faults }, 90_000);

/** Each order that was carried out, with how long it really took. */
function completed(of) {
  return of('join').flatMap(({ session }) =>
    pairsOf(of('march', session))
      .filter(([, next]) => next.ended === 'arrived')
      .map(([order, end]) => ({ ...order, tookMs: end.t - order.t })),
  );
}

/** At each change of what is synced, the sessions for which that differs from who is in range. */
function aoiErrors({ of }, isInRange) {
  const tracks = of('join').map(({ session }) => ({ session, track: of('pos', session) }));
  return tracks.flatMap(({ session }) => {
    const synced = new Set();
    const views = of('view', session);
    return of('aoi', session).flatMap(({ t, enter = [], exit = [] }) => {
      for (const id of enter) synced.add(id);
      for (const id of exit) synced.delete(id);
      const latest = (events) => placeOf(events.findLast((event) => event.t <= t));
      const others = tracks.filter((other) => other.session !== session);
      return others.filter((other) => isInRange(latest(views), latest(other.track)) !== synced.has(other.session));
    });
  });
}

it('two-pass AOI equals brute force', () => {
  const coordinate = fc.integer({ min: -20 * 8, max: 20 * 8 }).map((eighths) => eighths / 8);
  const body = fc.record({
    id: fc.constant(''),
    mapId: fc.constantFrom('a', 'a', 'b'),
    col: coordinate,
    row: coordinate,
  });
  fc.assert(
    fc.property(fc.array(body, { minLength: 40 }), body, fc.integer({ min: 1, max: 700 }), (bodies, centre, radius) => {
      const inRange = bodies.filter(
        (one) => one.mapId === centre.mapId && worldDistance(placeOf(one), placeOf(centre)) < radius,
      );
      expect(bodiesInRange(bodies, centre, radius)).toEqual(inRange);
    }),
    { seed: 1, numRuns: 300 },
  );
  const onTheEdge = { id: '', mapId: 'a', col: 5, row: -5 };
  expect(bodiesInRange([onTheEdge], { mapId: 'a', col: 0, row: 0 }, 320)).toEqual([]);
});

it('A* finds the cheapest way, as relaxing every step does', () => {
  const grounds = fc.array(fc.constantFrom('road', 'grass', 'hills', 'water'), { minLength: 49, maxLength: 49 });
  fc.assert(
    fc.property(grounds, (ground) => {
      const map = new GameMap('test', 7, 7);
      map.paint((col, row) => ground[row * 7 + col]);
      const best = [0, ...new Array(48).fill(Infinity)];
      for (let round = 0; round < 49; round++) {
        for (let at = 1; at < 49; at++) {
          const before = [at - 7, at + 7, at % 7 > 0 ? at - 1 : -1, at % 7 < 6 ? at + 1 : -1];
          if (map.costs[at] > 0) best[at] = Math.min(...before.map((index) => best[index] ?? Infinity)) + map.costs[at];
        }
      }
      expect(findPath(map, [0, 0], [6, 6])?.cost ?? Infinity).toBe(best[48]);
    }),
    { seed: 1, numRuns: 200 },
  );
});

it('every landmark can be walked to', () => {
  for (const map of [riverside(), quarry(), marches()]) {
    expect(map.landmarks.slice(1).filter(({ place }) => !isReachable(map, ...place))).toEqual([]);
  }
});

describe('the strategy realm', () => {
  it('marches armies tile by tile, in the time that it promised', async () => {
    const { of } = await war();
    const armies = of('join').filter(({ role }) => role === 'unit');
    expect(armies).toHaveLength(18);
    for (const { session, motion } of armies) {
      expect(motion).toBe('steps');
      expect(
        new Set(pairsOf(of('pos', session)).map(([before, after]) => distance(placeOf(before), placeOf(after)))),
      ).toEqual(new Set([1]));
    }
    expect(completed(of).length).toBeGreaterThan(30);
    for (const { path, speed, etaMs, tookMs, to, requested } of completed(of)) {
      const cost = path.slice(1).reduce((sum, tile) => sum + marches().costs[marches().indexOf(...tile)], 0);
      expect(etaMs).toBe(Math.round((1000 * cost) / speed));
      expect(Math.abs(tookMs - etaMs)).toBeLessThan(60);
      expect(to).toEqual(requested);
    }
  });

  it('syncs those within a world circle round the camera, or with aoi-shape a grid circle', async () => {
    const inWorldCircle = (camera, place) => worldDistance(camera, place) < 320;
    const healthy = await war();
    expect(healthy.of('aoi').length).toBeGreaterThan(100);
    expect(aoiErrors(healthy, inWorldCircle)).toHaveLength(0);
    const faulty = await war([{ kind: 'aoi-shape' }]);
    expect(aoiErrors(faulty, inWorldCircle).length).toBeGreaterThan(50);
    expect(aoiErrors(faulty, (camera, place) => distance(camera, place) < 10)).toHaveLength(0);
  });

  it('march-distance promises by the straight line, and arrives late', async () => {
    const orders = completed((await war([{ kind: 'march-distance' }])).of);
    for (const { from, to, etaMs, speed } of orders) {
      expect(etaMs).toBe(Math.round((1000 * worldDistance(from, to)) / Math.hypot(32, 16) / speed));
    }
    expect(orders.filter(({ etaMs, tookMs }) => tookMs > 1.2 * etaMs).length).toBeGreaterThan(0.9 * orders.length);
  });

  it.each([
    ['swapped-axes', ([col, row]) => [[row, col]]],
    ['anchor-offset', ([col, row]) => [[col + 1, row + 1]]],
    ['index-width', ([col, row]) => [[(col + row) % 80, row + Math.floor((col + row) / 80)]]],
    [
      'rounding',
      ([col, row]) => [
        [col, row],
        [col - 1, row],
        [col, row - 1],
        [col - 1, row - 1],
      ],
    ],
  ])('%s sends armies to another tile than the one requested', async (kind, readings) => {
    const orders = completed((await war([{ kind }])).of);
    for (const { to, requested } of orders) expect(readings(requested)).toContainEqual(to);
    expect(orders.filter(({ to, requested }) => distance(to, requested) > 0).length).toBeGreaterThan(orders.length / 2);
  });
});
