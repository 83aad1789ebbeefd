import type { GridBox } from '../geometry/box';

/** A number for each tile of a map's bounds, row by row. */
export type Cells = Uint8Array | Uint16Array;

export function colsOf({ minCol, maxCol }: GridBox): number {
  return maxCol - minCol + 1;
}

export function rowsOf({ minRow, maxRow }: GridBox): number {
  return maxRow - minRow + 1;
}

export function tileCountOf(bounds: GridBox): number {
  return colsOf(bounds) * rowsOf(bounds);
}

/** A whole tile's place among the cells, or -1 outside the bounds. */
export function cellOf({ minCol, minRow, maxCol, maxRow }: GridBox, col: number, row: number): number {
  const isInside = col >= minCol && col <= maxCol && row >= minRow && row <= maxRow;
  return isInside ? (row - minRow) * (maxCol - minCol + 1) + (col - minCol) : -1;
}

/** One byte a cell where that is enough. */
export function bytesOfCells(cells: Cells): Uint8Array {
  for (let at = 0; at < cells.length; at++) {
    if (cells[at] > 0xff) return new Uint8Array(cells.buffer, cells.byteOffset, cells.byteLength);
  }
  return new Uint8Array(cells);
}

export function cellsOfBytes(bytes: Uint8Array, bounds: GridBox): Cells {
  if (bytes.length === tileCountOf(bounds)) return bytes;
  const aligned = bytes.byteOffset % 2 === 0 ? bytes : new Uint8Array(bytes);
  return new Uint16Array(aligned.buffer, aligned.byteOffset, aligned.length / 2);
}
