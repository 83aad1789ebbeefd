import type { Place } from '../geometry';
import type { GameMap, Landmark } from './game-map';

const NEIGHBOURS: readonly Place[] = [
  [1, 0],
  [-1, 0],
  [0, 1],
  [0, -1],
];

/** A* over four neighbours; without a goal it reaches every tile. A step costs what the tile that it enters does. */
function search(map: GameMap, start: Place, goal?: Place): { costs: Float32Array; previous: Int32Array } {
  const costs = new Float32Array(map.costs.length).fill(Infinity);
  const previous = new Int32Array(map.costs.length).fill(-1);
  const estimate = (col: number, row: number): number => (goal ? Math.abs(goal[0] - col) + Math.abs(goal[1] - row) : 0);
  // Costs are small whole numbers, so a list for each total does the work of a heap.
  const open: number[][] = [];
  const add = (col: number, row: number, cost: number): void => {
    costs[map.indexOf(col, row)] = cost;
    const total = cost + estimate(col, row);
    open[total] ??= [];
    open[total].push(map.indexOf(col, row));
  };
  add(start[0], start[1], 0);
  for (let total = 0; total < open.length; total++) {
    for (const index of open[total] ?? []) {
      const [col, row] = map.placeOf(index);
      if (costs[index] + estimate(col, row) < total) continue;
      if (goal && estimate(col, row) === 0) return { costs, previous };
      for (const [across, down] of NEIGHBOURS) {
        if (map.isBlocked(col + across, row + down)) continue;
        const next = map.indexOf(col + across, row + down);
        const cost = costs[index] + map.costs[next];
        if (cost >= costs[next]) continue;
        previous[next] = index;
        add(col + across, row + down, cost);
      }
    }
  }
  return { costs, previous };
}

/** The cheapest way, with both of its ends. */
export function findPath(map: GameMap, from: Place, to: Place): { path: Place[]; cost: number } | undefined {
  if (map.isBlocked(to[0], to[1])) return undefined;
  const { costs, previous } = search(map, from, to);
  const goal = map.indexOf(to[0], to[1]);
  if (costs[goal] === Infinity) return undefined;
  const path: Place[] = [];
  for (let index = goal; index >= 0; index = previous[index]) path.push(map.placeOf(index));
  return { path: path.reverse(), cost: costs[goal] };
}

const signposts = new WeakMap<Landmark, Int32Array>();

/** For each tile, the next one on the way to a landmark, or -1. Shared by all walkers, who then need no search. */
export function signpostsTo(map: GameMap, landmark: Landmark): Int32Array {
  let next = signposts.get(landmark);
  if (!next) {
    next = search(map, landmark.place).previous;
    signposts.set(landmark, next);
  }
  return next;
}

/** Whether a walker on this tile can get to the rest of the map. */
export function isReachable(map: GameMap, col: number, row: number): boolean {
  return !map.isBlocked(col, row) && signpostsTo(map, map.landmarks[0])[map.indexOf(col, row)] >= 0;
}
