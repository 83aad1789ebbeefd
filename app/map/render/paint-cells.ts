import type { GridBox } from '@/lib/geometry/box';
import { type Projection, unproject } from '@/lib/geometry/projection';
import { RASTER_PX, type RasterJob } from './raster-cache';

const BAND_PX = 32;
let band: ImageData | undefined;

/** Red, green, blue and alpha from 0 to 255, as `ImageData` holds a pixel. */
export function packColor(red: number, green: number, blue: number, alpha: number): number {
  return (red | (green << 8) | (blue << 16) | (alpha << 24)) >>> 0;
}

/**
 * Gives each pixel the colour of the tile under it, which costs the same however many tiles there are. The
 * colour is asked for by the tile's place from the corner of the bounds.
 */
export function* paintCells(
  { surface, box, scale }: RasterJob,
  projection: Projection,
  bounds: GridBox,
  colorAt: (col: number, row: number) => number,
): Generator<void, boolean> {
  band ??= new ImageData(RASTER_PX, BAND_PX);
  const pixels = new Uint32Array(band.data.buffer);
  const step = unproject({ x: 1 / scale, y: 0 }, projection);
  const [cols, rows] = [bounds.maxCol - bounds.minCol + 1, bounds.maxRow - bounds.minRow + 1];
  let hasPainted = false;

  function paintLine(y: number, offset: number): boolean {
    const start = unproject({ x: box.minX + 0.5 / scale, y: box.minY + (y + 0.5) / scale }, projection);
    const [firstCol, firstRow] = [start.col - bounds.minCol + 0.5, start.row - bounds.minRow + 0.5];
    let [lastCol, lastRow, color, seen] = [-1, -1, 0, 0];
    for (let x = 0; x < RASTER_PX; x++) {
      const col = firstCol + x * step.col;
      const row = firstRow + x * step.row;
      if (col < 0 || row < 0 || col >= cols || row >= rows) continue;
      if ((col | 0) !== lastCol || (row | 0) !== lastRow) {
        lastCol = col | 0;
        lastRow = row | 0;
        color = colorAt(lastCol, lastRow);
        seen |= color;
      }
      pixels[offset + x] = color;
    }
    return seen !== 0;
  }

  for (let top = 0; top < RASTER_PX; top += BAND_PX) {
    pixels.fill(0);
    let isFilled = false;
    for (let y = 0; y < BAND_PX; y++) isFilled = paintLine(top + y, y * RASTER_PX) || isFilled;
    if (!isFilled) continue;
    hasPainted = true;
    surface.putImageData(band, 0, top);
    yield;
  }
  return hasPainted;
}
