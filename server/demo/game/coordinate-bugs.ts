import type { FaultSet } from './fault-set';
import { gridFromWorld, HALF_HEIGHT, HALF_WIDTH, type Place, tileOf, worldFromGrid } from './geometry';

const COORDINATE_BUGS = ['swapped-axes', 'swapped-world-axes', 'anchor-offset', 'rounding', 'index-width'] as const;

/** What the server reads when a client writes `place` into a message. */
export function placeAsRead(place: Place, indexWidth: number, faults: FaultSet, now: number): Place {
  for (const kind of COORDINATE_BUGS) {
    const bug = faults.get(kind);
    if (!bug) continue;
    const read = misread(kind, place, indexWidth, bug.magnitude, bug.variant);
    const isHarmless = kind === 'rounding' && read.every((tile, axis) => tile === tileOf(place[axis]));
    if (!isHarmless) bug.act(now);
    return read;
  }
  return place;
}

function misread(
  kind: (typeof COORDINATE_BUGS)[number],
  [col, row]: Place,
  indexWidth: number,
  magnitude: number,
  variant: string | undefined,
): Place {
  const [x, y] = worldFromGrid(col, row);
  switch (kind) {
    case 'swapped-axes':
      return [row, col];
    case 'swapped-world-axes':
      return gridFromWorld(y, x);
    case 'anchor-offset':
      return gridFromWorld(x + (variant === 'corner' ? HALF_WIDTH * magnitude : 0), y + HALF_HEIGHT * magnitude);
    case 'rounding':
      return [Math.floor(col), Math.floor(row)];
    case 'index-width': {
      // The tile travels as an index, and the place within it apart.
      const index = (indexWidth + magnitude) * tileOf(row) + tileOf(col);
      return [(index % indexWidth) + col - tileOf(col), Math.floor(index / indexWidth) + row - tileOf(row)];
    }
  }
}
