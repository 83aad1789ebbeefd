/** A rectangle on the grid, edges included. */
export interface GridBox {
  minCol: number;
  minRow: number;
  maxCol: number;
  maxRow: number;
}

/** Holds nothing, and overlaps nothing. */
export function emptyBox(): GridBox {
  return { minCol: Infinity, minRow: Infinity, maxCol: -Infinity, maxRow: -Infinity };
}

export function isEmptyBox(box: GridBox): boolean {
  return box.minCol > box.maxCol;
}

/** Grows `box` to hold a point. A point that is not finite is no place, and is left out. */
export function extendBox(box: GridBox, col: number, row: number): void {
  if (!Number.isFinite(col + row)) return;
  if (col < box.minCol) box.minCol = col;
  if (col > box.maxCol) box.maxCol = col;
  if (row < box.minRow) box.minRow = row;
  if (row > box.maxRow) box.maxRow = row;
}

export function mergeBox(box: GridBox, other: GridBox): void {
  extendBox(box, other.minCol, other.minRow);
  extendBox(box, other.maxCol, other.maxRow);
}

export function padBox(box: GridBox, tiles: number): GridBox {
  return {
    minCol: box.minCol - tiles,
    minRow: box.minRow - tiles,
    maxCol: box.maxCol + tiles,
    maxRow: box.maxRow + tiles,
  };
}

export function boxesOverlap(one: GridBox, other: GridBox): boolean {
  return (
    one.minCol <= other.maxCol && other.minCol <= one.maxCol && one.minRow <= other.maxRow && other.minRow <= one.maxRow
  );
}
