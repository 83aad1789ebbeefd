import type { WorldBox } from '@/lib/geometry/projection';
import type { Footprint } from '@/lib/model/map';
import type { AnyContext } from './sprite';

/** Something that stands on the map and takes its place in the depth order. */
export interface Piece extends Footprint {
  box: WorldBox;
  isAnimated?: boolean;
  /** In the plane's units, of which each is `scale` pixels. */
  draw(context: AnyContext, scale: number, t: number): void;
}

/** Something that is on the canvas already. Where it is in front, it cuts its shape out of what is being added. */
export function asCutOut(piece: Piece): Piece {
  return {
    ...piece,
    draw(context, scale, t) {
      context.globalCompositeOperation = 'destination-out';
      piece.draw(context, scale, t);
      context.globalCompositeOperation = 'source-over';
    },
  };
}

const CELLS_ACROSS = 64;

/** Roughly where some boxes lie within a larger one. */
export class Occupancy {
  private readonly cells = new Uint8Array(CELLS_ACROSS * CELLS_ACROSS);

  constructor(
    private readonly area: WorldBox,
    pieces: readonly Piece[],
  ) {
    for (const { box } of pieces) this.scan(box.minX, box.minY, box.maxX, box.maxY, true);
  }

  touches(minX: number, minY: number, maxX: number, maxY: number): boolean {
    return this.scan(minX, minY, maxX, maxY, false);
  }

  private scan(minX: number, minY: number, maxX: number, maxY: number, marks: boolean): boolean {
    const { area, cells } = this;
    const across = CELLS_ACROSS / (area.maxX - area.minX);
    const down = CELLS_ACROSS / (area.maxY - area.minY);
    const left = Math.max(0, Math.floor((minX - area.minX) * across));
    const right = Math.min(CELLS_ACROSS - 1, (maxX - area.minX) * across);
    const bottom = Math.min(CELLS_ACROSS - 1, (maxY - area.minY) * down);
    for (let y = Math.max(0, Math.floor((minY - area.minY) * down)); y <= bottom; y++) {
      for (let x = left; x <= right; x++) {
        if (marks) cells[y * CELLS_ACROSS + x] = 1;
        else if (cells[y * CELLS_ACROSS + x]) return true;
      }
    }
    return false;
  }
}
