import { hashAt, noiseAt } from '../game/random';
import { blend, type Color, fraction, PALETTE, ramp, tone } from './color';

export type Material = (u: number, v: number) => Color;

/** Blocks in courses, each course set off by half a block. The pattern repeats every `repeat` courses. */
export function masonry(color: Color, width = 0.26, height = 0.13, repeat = 64): Material {
  return (u, v) => {
    const course = Math.floor(v / height);
    const along = u / width + (course % 2) * 0.5;
    const isJoint = fraction(v / height) < 0.16 || fraction(along) < 0.08;
    return tone(color, isJoint ? 0.84 : 0.93 + 0.13 * hashAt(Math.floor(along), course % repeat, 1));
  };
}

export function shingles(color: Color): Material {
  return (u, v) => {
    const course = Math.floor(v / 0.15);
    const along = u / 0.15 + course * 0.5;
    const weathering = 0.93 + 0.12 * noiseAt(u * 1.7, v * 1.7, 2);
    const lip = 1.05 - 0.2 * ramp(fraction(v / 0.15), 0.55, 1);
    return tone(color, weathering * lip * (0.96 + 0.08 * hashAt(Math.floor(along), course, 3)));
  };
}

export const thatch: Material = (u, v) =>
  tone(
    PALETTE.thatch,
    0.88 + 0.2 * noiseAt(u * 26, v * 2.5, 4) - 0.12 * ramp(fraction(v / 0.34 + noiseAt(u * 9, 0, 5) * 0.2), 0.7, 1),
  );

export function planks(color: Color, width = 0.14): Material {
  return (u) => tone(color, fraction(u / width) < 0.16 ? 0.78 : 0.94 + 0.12 * hashAt(Math.floor(u / width), 0, 6));
}

export function stripes(color: Color, width: number): Material {
  return (u) => (fraction(u / width / 2) < 0.5 ? color : PALETTE.plaster);
}

/** A window whose sill's middle is at the origin. */
export function windowAt(u: number, v: number, halfWidth = 0.11, height = 0.27): Color | undefined {
  const off = Math.abs(u);
  if (off > halfWidth + 0.035 || v < -0.04 || v > height + 0.035) return undefined;
  if (off > halfWidth || v < 0 || v > height) return PALETTE.timber;
  return off < 0.014 ? PALETTE.plank : blend(PALETTE.glass, PALETTE.shallows, 0.45 * (1 - v / height));
}

/** An arched door whose threshold's middle is at the origin. */
export function doorAt(u: number, v: number, halfWidth = 0.16, height = 0.58): Color | undefined {
  const off = Math.hypot(u, Math.max(0, v - height + halfWidth));
  if (off > halfWidth + 0.04) return undefined;
  return off > halfWidth ? tone(PALETTE.stone, 0.85) : tone(PALETTE.timber, fraction(u / 0.08) < 0.2 ? 0.8 : 1.05);
}

export interface Facade {
  fabric: Material;
  storeys: number;
  storeyHeight: number;
  isFramed: boolean;
}

const plinth = masonry(PALETTE.stone);

/** A wall in bays, each with a window, and on the front one with the door. */
export function facade(
  { fabric, storeys, storeyHeight, isFramed }: Facade,
  length: number,
  hasDoor: boolean,
): Material {
  const bays = Math.max(1, Math.round(length / 0.58));
  const bayWidth = length / bays;
  return (u, v) => {
    const bay = Math.floor(u / bayWidth);
    const fromMiddle = (fraction(u / bayWidth) - 0.5) * bayWidth;
    const aboveFloor = v % storeyHeight;
    const isDoorway = hasDoor && v < storeyHeight && bay === Math.floor(bays / 2);
    const hasWindow = hasDoor || bays < 3 || bay % 2 === (v < storeyHeight ? 1 : 0);
    const opening = isDoorway ? doorAt(fromMiddle, v) : hasWindow ? windowAt(fromMiddle, aboveFloor - 0.3) : undefined;
    const isBeam = isFramed && (Math.abs(fromMiddle) > bayWidth / 2 - 0.03 || aboveFloor > storeyHeight - 0.06);
    const color = opening ?? (v < 0.16 ? plinth(u, v) : isBeam ? tone(PALETTE.timber, 1.15) : fabric(u, v));
    const underEaves = ramp(v, storeys * storeyHeight - 0.3, storeys * storeyHeight);
    return tone(color, 1 - 0.16 * underEaves);
  };
}

export function plaster(color: Color): Material {
  return (u, v) => tone(color, 0.96 + 0.07 * noiseAt(u * 6, v * 6, 7));
}
