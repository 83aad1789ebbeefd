/** The game's own coordinates. It shares none of this with Isotrace, so that neither can hide the other's mistake. */

export type Place = readonly [col: number, row: number];

/** One tile, in the fixed point that movement uses. */
export const ONE = 1024;

export const TILE_WIDTH = 64;
export const TILE_HEIGHT = 32;
export const HALF_WIDTH = TILE_WIDTH / 2;
export const HALF_HEIGHT = TILE_HEIGHT / 2;

export function tileOfFixed(fixed: number): number {
  return (fixed + ONE / 2) >> 10;
}

export function tileOf(coordinate: number): number {
  return Math.floor(coordinate + 0.5);
}

export function worldFromGrid(col: number, row: number): [x: number, y: number] {
  return [(col - row) * HALF_WIDTH, (col + row) * HALF_HEIGHT];
}

export function gridFromWorld(x: number, y: number): Place {
  return [(x / HALF_WIDTH + y / HALF_HEIGHT) / 2, (y / HALF_HEIGHT - x / HALF_WIDTH) / 2];
}

/** `Math.hypot` is several times slower. */
export function lengthOf(x: number, y: number): number {
  return Math.sqrt(x * x + y * y);
}

export function worldDistance(cols: number, rows: number): number {
  return lengthOf((cols - rows) * HALF_WIDTH, (cols + rows) * HALF_HEIGHT);
}
