/** Tiled's staggered maps number their diamonds in zigzag rows or columns. Their tile (0, 0) is ours too. */
import type { GridPoint } from './transforms';

export interface Stagger {
  axis: 'x' | 'y';
  /** Which rows or columns are shifted by half a tile. */
  index: 'odd' | 'even';
}

/** In half tiles, relative to the first row or column. */
function shiftOf(line: number, { index }: Stagger): number {
  return index === 'odd' ? line & 1 : -(line & 1);
}

export function tileFromStaggered(x: number, y: number, stagger: Stagger): GridPoint {
  const across = stagger.axis === 'y' ? 2 * x + shiftOf(y, stagger) : x;
  const down = stagger.axis === 'y' ? y : 2 * y + shiftOf(x, stagger);
  return { col: (down + across) / 2, row: (down - across) / 2 };
}

export function staggeredFromTile({ col, row }: GridPoint, stagger: Stagger): { x: number; y: number } {
  const [across, down] = [col - row, col + row];
  return stagger.axis === 'y'
    ? { x: (across - shiftOf(down, stagger)) / 2, y: down }
    : { x: across, y: (down - shiftOf(across, stagger)) / 2 };
}
