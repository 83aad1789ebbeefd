/** The flat tiles: grass, and over it a coat for each other ground, whose edge follows the neighbouring tiles. */
import { gridFromWorld, HALF_HEIGHT, HALF_WIDTH, TILE_HEIGHT, TILE_WIDTH } from '../game/geometry';
import { hashAt, noiseAt } from '../game/random';
import type { Ground } from '../game/world/game-map';
import { blend, type Color, fraction, hex, PALETTE, ramp, tone } from './color';
import { Picture } from './picture';

type Ink = readonly [color: Color, alpha: number];

/** Noise at `scale` features a tile, which repeats with the coat. */
type Grain = (scale: number, salt: number) => number;

export interface Coat {
  name: string;
  grounds: readonly Ground[];
  /** Its pattern repeats after this many tiles, a power of two. */
  period: number;
  /** `cover` is 1 deep inside the ground, 0.5 on its edge and 0 a tile outside. */
  ink(cover: number, grain: Grain, col: number, row: number): Ink;
}

/** How far a tile's solid pixels reach past its diamond, so that no seam shows when the map is scaled. */
const BLEED = 0.06;

export const GRASS: Coat = {
  name: 'grass',
  grounds: [],
  period: 16,
  ink(_, grain) {
    const patch = 0.55 * grain(0.25, 1) + 0.3 * grain(0.5, 2) + 0.15 * grain(2, 3);
    const color = blend(
      blend(PALETTE.lushGrass, PALETTE.grass, ramp(patch, 0.2, 0.5)),
      PALETTE.dryGrass,
      ramp(patch, 0.5, 0.85),
    );
    const blades = grain(16, 4);
    if (blades > 0.9 && grain(1, 5) > 0.82) return [blend(color, hex(0xe6e2c4), 0.65), 1];
    return [tone(color, 0.945 + 0.07 * blades + 0.04 * grain(4, 6)), 1];
  },
};

function field(name: Ground, crop: (grain: Grain, col: number, row: number) => Color): Coat {
  return {
    name,
    grounds: [name],
    period: 2,
    ink(cover, grain, col, row) {
      const edge = cover + (grain(4, 7) - 0.5) * 0.06;
      return [blend(tone(PALETTE.soil, 1.1), crop(grain, col, row), ramp(edge, 0.5, 0.6)), ramp(edge, 0.36, 0.46)];
    },
  };
}

function cobbles(col: number, row: number): number {
  const course = Math.floor(row * 4);
  const along = col * 4 + (course & 1) * 0.5;
  const fromJoint = Math.min(0.5 - Math.abs(fraction(along) - 0.5), 0.5 - Math.abs(fraction(row * 4) - 0.5));
  return 0.88 + ramp(fromJoint, 0, 0.2) * (0.09 + 0.09 * hashAt(Math.floor(along) & 15, course & 15, 9));
}

/** From the bottom up. */
export const COATS: readonly Coat[] = [
  {
    name: 'undergrowth',
    grounds: ['forest', 'woods'],
    period: 1,
    ink: (cover) => [PALETTE.shade, 0.24 * ramp(cover, 0.1, 0.95)],
  },
  {
    name: 'scree',
    grounds: ['rock', 'hills'],
    period: 1,
    ink: (cover, grain) => [
      tone(blend(PALETTE.dryGrass, PALETTE.dirt, 0.15), 0.9 + 0.1 * grain(8, 10)),
      ramp(cover + (grain(4, 11) - 0.5) * 0.2, 0.15, 0.7),
    ],
  },
  {
    name: 'sand',
    grounds: ['sand'],
    period: 2,
    ink: (cover, grain) => [
      tone(PALETTE.sand, 0.96 + 0.05 * grain(16, 12)),
      ramp(cover + (grain(4, 13) - 0.5) * 0.2, 0.2, 0.5),
    ],
  },
  field('wheat', (grain, _, row) =>
    tone(PALETTE.wheat, 0.9 + 0.05 * Math.sin(row * 6 * Math.PI) + 0.13 * grain(16, 14) + 0.04 * grain(1, 15)),
  ),
  field('greens', (grain, col, row) => {
    const plant = Math.hypot(fraction(col * 2) - 0.5, (fraction(row * 3) - 0.5) * 0.55) + (grain(16, 16) - 0.5) * 0.16;
    return blend(
      tone(PALETTE.leaf, 1.25 - plant),
      tone(PALETTE.soil, 1.02 + 0.1 * grain(8, 17)),
      ramp(plant, 0.24, 0.36),
    );
  }),
  {
    name: 'road',
    grounds: ['road', 'bridge', 'paving'],
    period: 4,
    ink(cover, grain) {
      const edge = cover + (grain(2, 18) - 0.5) * 0.16 + (grain(8, 19) - 0.5) * 0.12;
      const rut = 0.05 * ramp(Math.abs(edge - 0.84), 0.09, 0);
      const wear = 0.9 + 0.06 * ramp(edge, 0.45, 0.7) + 0.06 * grain(16, 20) + 0.04 * grain(1, 21) - rut;
      return [tone(PALETTE.dirt, wear), ramp(edge, 0.38, 0.54)];
    },
  },
  {
    name: 'paving',
    grounds: ['paving'],
    period: 4,
    ink(cover, grain, col, row) {
      const kerb = blend(tone(PALETTE.paving, 0.82), tone(PALETTE.paving, 1.08), ramp(cover, 0.52, 0.57));
      const stones = tone(PALETTE.paving, cobbles(col, row) * (0.97 + 0.06 * grain(1, 22)));
      return [blend(kerb, stones, ramp(cover, 0.6, 0.64)), ramp(cover, 0.48, 0.52)];
    },
  },
  {
    name: 'water',
    grounds: ['water', 'bridge'],
    period: 2,
    ink(cover, grain) {
      const edge = cover + (grain(2, 23) - 0.5) * 0.12 * ramp(cover, 1, 0.7);
      const bank = tone(PALETTE.sand, 0.97 + 0.05 * grain(16, 12) - 0.15 * ramp(edge, 0.36, 0.5));
      const water = tone(blend(PALETTE.shallows, PALETTE.deeps, ramp(edge, 0.5, 1.02)), 0.99 + 0.025 * grain(4, 24));
      const surf = blend(water, PALETTE.foam, 0.6 * ramp(edge, 0.58, 0.5));
      return [blend(bank, surf, ramp(edge, 0.47, 0.51)), ramp(edge + (grain(8, 25) - 0.5) * 0.1, 0.14, 0.3)];
    },
  },
];

export const RIPPLE_FRAMES = 8;

/** Glints that swell and fade on open water. */
export function ripples(frame: number): Coat {
  return {
    name: `ripples ${frame}`,
    grounds: [],
    period: 4,
    ink(_, __, col, row) {
      const salt = hashAt(Math.round(col), Math.round(row), 26);
      const life = fraction(frame / RIPPLE_FRAMES + salt * 7);
      const [inCol, inRow] = [col - Math.round(col), row - Math.round(row)];
      const x = (inCol - inRow) * HALF_WIDTH + (salt - 0.5) * 18 - (life - 0.5) * 5;
      const y = (inCol + inRow) * HALF_HEIGHT + (fraction(salt * 31) - 0.5) * 10 + 0.8 * Math.sin(x / 2.4);
      const crest =
        ramp(Math.abs(y), 1.2, 0) * ramp(Math.abs(x), 12, 3) +
        0.6 * ramp(Math.abs(y - 4), 1.2, 0) * ramp(Math.abs(x - 4), 7, 1);
      return [PALETTE.foam, 0.5 * crest * Math.sin(life * Math.PI) ** 2];
    },
  };
}

/** The boards of a bridge, laid across the way. */
export function deck(runsAlongCol: boolean): Coat {
  return {
    name: `deck ${runsAlongCol}`,
    grounds: [],
    period: 2,
    ink(_, grain, col, row) {
      const along = (runsAlongCol ? col : row) * 4;
      const gap = ramp(Math.abs(fraction(along) - 0.5), 0.3, 0.5);
      return [
        tone(PALETTE.plank, 1.02 + 0.12 * hashAt(Math.floor(along) & 7, 0, 27) + 0.04 * grain(8, 28) - 0.24 * gap),
        1,
      ];
    },
  };
}

/** A quadratic B-spline's weights for the tile before, this one and the next: smooth from tile to tile. */
function weightsAt(offset: number): number[] {
  return [0.5 * (0.5 - offset) ** 2, 0.75 - offset ** 2, 0.5 * (0.5 + offset) ** 2];
}

const PIXELS = Array.from({ length: TILE_WIDTH * TILE_HEIGHT }, (_, index) => {
  const [x, y] = [index % TILE_WIDTH, Math.floor(index / TILE_WIDTH)];
  const [col, row] = gridFromWorld(x + 0.5 - HALF_WIDTH, y + 0.5 - HALF_HEIGHT);
  const weights = weightsAt(row).flatMap((down) => weightsAt(col).map((across) => across * down));
  return { x, y, col, row, weights, reach: Math.max(Math.abs(col), Math.abs(row)) };
}).filter(({ reach }) => reach < 0.5 + BLEED);

/** `neighbours` has a bit for each of the nine tiles round this one, by rows, that the coat covers. */
export function groundTile(coat: Coat, tileCol: number, tileRow: number, neighbours: number): Picture {
  const picture = new Picture(TILE_WIDTH, TILE_HEIGHT);
  let col = 0;
  let row = 0;
  const grain: Grain = (scale, salt) => noiseAt(col * scale, row * scale, salt, coat.period * scale);
  for (const pixel of PIXELS) {
    let cover = 0;
    for (let bit = 0; bit < 9; bit++) if (neighbours & (1 << bit)) cover += pixel.weights[bit];
    if (cover < 0.03) continue;
    col = tileCol + pixel.col;
    row = tileRow + pixel.row;
    const [color, alpha] = coat.ink(cover, grain, col, row);
    if (pixel.reach < 0.5 || alpha === 1) picture.set(pixel.x, pixel.y, color, alpha);
  }
  return picture;
}
