/**
 * `march-distance`: the promised time comes from the distance between the ends instead of the path's cost. With
 * several distances to try, an honest promise may lie near one by chance. So a near match only names a promise
 * that is already known to be wrong. To prove one wrong by itself, the match must be exact to the millisecond, and
 * the promise must not be a sum that round terrain costs could give.
 */
import { stepLength } from '../../geometry/distance';
import { marchMs } from '../../geometry/path';
import type { GridPoint, TileSize } from '../../geometry/transforms';

export interface DistanceMatch {
  distance: string;
  isExact: boolean;
}

const EXACT_MS = 1.01;
const ROUND_COST = 0.05;

interface Trip {
  from: GridPoint;
  to: GridPoint;
  etaMs: number;
  speed: number;
  size: TileSize;
  /** What a game might charge for each tile of distance. */
  unitCosts: number[];
  hasCosts: boolean;
  toleranceShare: number;
}

export function matchDistance({
  from,
  to,
  etaMs,
  speed,
  size,
  unitCosts,
  hasCosts,
  toleranceShare,
}: Trip): DistanceMatch | undefined {
  const [cols, rows] = [to.col - from.col, to.row - from.row];
  const [a, b] = [size.tileWidth / 2, size.tileHeight / 2];
  const world = stepLength(cols, rows, 'world', size);
  const distances: [string, number][] = [
    ['the straight line on the grid', Math.hypot(cols, rows)],
    ...[Math.hypot(a, b), 1, a, 2 * a, b, 2 * b].map((unit): [string, number] => [
      'the straight line in the world',
      world / unit,
    ]),
  ];
  // Where no costs are known, this is the honest promise too.
  if (hasCosts) distances.push(['the count of tiles between its ends', Math.abs(cols) + Math.abs(rows)]);
  const [[distance, missMs]] = distances
    .flatMap(([name, length]) =>
      unitCosts.map((cost) => [name, Math.abs(marchMs(length * cost, speed) - etaMs)] as const),
    )
    .sort((one, other) => one[1] - other[1]);
  const roundingMs = etaMs % 1000 === 0 ? Math.min(1000, 0.05 * etaMs) : EXACT_MS;
  if (!(missMs <= toleranceShare * etaMs + roundingMs)) return undefined;
  const roundMs = marchMs(ROUND_COST, speed);
  const isRound = Math.abs(etaMs - Math.round(etaMs / roundMs) * roundMs) <= EXACT_MS;
  return { distance, isExact: missMs <= EXACT_MS && !isRound };
}
