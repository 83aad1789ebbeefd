/** Scenery is drawn on the plane of the map's own art, whose units are its pixels. */
import { emptyBox, extendBox, type GridBox } from '@/lib/geometry/box';
import { type Projection, project, unproject, type WorldBox } from '@/lib/geometry/projection';
import type { Footprint } from '@/lib/model/map';
import type { PixelBox } from '@/lib/model/map-document';
import { cornersOfBox, type Viewport } from '../viewport';

export function boxOfPixels({ x, y, width, height }: PixelBox): WorldBox {
  return { minX: x, minY: y, maxX: x + width, maxY: y + height };
}

export function unionOf(boxes: Iterable<WorldBox>): WorldBox {
  const union = { minX: Infinity, minY: Infinity, maxX: -Infinity, maxY: -Infinity };
  for (const { minX, minY, maxX, maxY } of boxes) {
    union.minX = Math.min(union.minX, minX);
    union.minY = Math.min(union.minY, minY);
    union.maxX = Math.max(union.maxX, maxX);
    union.maxY = Math.max(union.maxY, maxY);
  }
  return union;
}

/** Where a point may be, if a picture that has `reach` round that point is to touch the box. */
export function withinReach(box: WorldBox, reach: WorldBox): WorldBox {
  return {
    minX: box.minX - reach.maxX,
    minY: box.minY - reach.maxY,
    maxX: box.maxX - reach.minX,
    maxY: box.maxY - reach.minY,
  };
}

export function planeBoxOf(box: GridBox, projection: Projection): WorldBox {
  const points = cornersOfBox(box).map((corner) => project(corner, projection));
  return unionOf(points.map(({ x, y }) => ({ minX: x, minY: y, maxX: x, maxY: y })));
}

export function planeBoxOfFootprint({ col, row, cols, rows }: Footprint, projection: Projection): WorldBox {
  const first = project({ col: col - 0.5, row: row - 0.5 }, projection);
  const last = project({ col: col + cols - 0.5, row: row + rows - 0.5 }, projection);
  if (projection.shape === 'square') return { minX: first.x, minY: first.y, maxX: last.x, maxY: last.y };
  const half = projection.tileWidth / 2;
  return { minX: first.x - rows * half, minY: first.y, maxX: first.x + cols * half, maxY: last.y };
}

/** The whole tiles round a box of the plane. */
export function gridBoxOf({ minX, minY, maxX, maxY }: WorldBox, projection: Projection): GridBox {
  const box = emptyBox();
  for (const x of [minX, maxX]) {
    for (const y of [minY, maxY]) {
      const { col, row } = unproject({ x, y }, projection);
      extendBox(box, Math.floor(col), Math.floor(row));
      extendBox(box, Math.ceil(col), Math.ceil(row));
    }
  }
  return box;
}

export function visiblePlane(viewport: Viewport): WorldBox {
  const { scale, width, height } = viewport;
  const [minX, minY] = [-viewport.x(0, 0) / scale, -viewport.y(0, 0) / scale];
  return { minX, minY, maxX: minX + width / scale, maxY: minY + height / scale };
}

/** Makes a context's units those of the plane, with the box's corner at its origin. */
export function enterPlane(context: CanvasTransform, box: WorldBox, scale: number): void {
  context.setTransform(scale, 0, 0, scale, -box.minX * scale, -box.minY * scale);
}

/** The stretch of game time for which something that was drawn stays right. */
export class Validity {
  from = -Infinity;
  until = Infinity;

  constructor(readonly t: number) {}

  /** Something changes at this time. */
  changesAt(time: number | null): void {
    if (time === null) return;
    if (time <= this.t) this.from = Math.max(this.from, time);
    else this.until = Math.min(this.until, time);
  }

  holdsAt(t: number): boolean {
    return t === this.t || (t >= this.from && t < this.until);
  }
}

export function shifted({ minX, minY, maxX, maxY }: WorldBox, x: number, y: number): WorldBox {
  return { minX: minX + x, minY: minY + y, maxX: maxX + x, maxY: maxY + y };
}
