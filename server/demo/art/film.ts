/** Turns faces and balls into pixels: lit by one sun, seen from the map's angle, and anti-aliased. */
import { HALF_HEIGHT, HALF_WIDTH } from '../game/geometry';
import { type Color, PALETTE, ramp } from './color';
import { Picture } from './picture';

/** In tiles: along col, along row, and up. */
export type Point = readonly [x: number, y: number, z: number];

/** The colour at `u` along a face's first edge and `v` across it, in tiles. Nothing leaves a hole. */
export type Paint = Color | ((u: number, v: number) => Color | undefined);

/** The part of the screen that a picture holds, in pixels from the stage's origin. */
export interface Frame {
  left: number;
  top: number;
  width: number;
  height: number;
}

export const PIXELS_UP = 40;

const SAMPLES = 2;
const TO_VIEWER: Point = [0.612, 0.612, 0.5];
const TO_SUN: Point = [-0.22, 0.6, 0.77];
const SHADOW_OPACITY = 0.3;
export const SHADOW_BLUR_PX = 2;
const BALL_PIXELS = HALF_WIDTH * Math.SQRT2;

const dot = (one: Point, other: Point): number => one[0] * other[0] + one[1] * other[1] + one[2] * other[2];
const minus = (one: Point, other: Point): Point => [one[0] - other[0], one[1] - other[1], one[2] - other[2]];
const cross = ([ax, ay, az]: Point, [bx, by, bz]: Point): Point => [
  ay * bz - az * by,
  az * bx - ax * bz,
  ax * by - ay * bx,
];

function unit(vector: Point): Point {
  const length = Math.sqrt(dot(vector, vector));
  return [vector[0] / length, vector[1] / length, vector[2] / length];
}

export function screenOf([x, y, z]: Point): [number, number] {
  return [(x - y) * HALF_WIDTH, (x + y) * HALF_HEIGHT - z * PIXELS_UP];
}

/** Warm in the sun and cool out of it. */
function lit(color: Color, sun: number, exposure = 1): Color {
  const light = ramp(sun, -0.7, 1.05);
  return [
    color[0] * (0.56 + 0.52 * light) * exposure,
    color[1] * (0.6 + 0.46 * light) * exposure,
    color[2] * (0.68 + 0.34 * light) * exposure,
  ];
}

export interface Face {
  corners: Point[];
  paint: Paint;
}

export interface Ball {
  centre: Point;
  radius: number;
  color: Color;
  glows: boolean;
}

/** The samples of one picture, several to a pixel, each with its depth. */
export class Film {
  private readonly width: number;
  private readonly height: number;
  private readonly colors: Float32Array;
  private readonly depths: Float32Array;
  private readonly shadows: Uint8Array;

  constructor(private readonly frame: Frame) {
    this.width = frame.width * SAMPLES;
    this.height = frame.height * SAMPLES;
    this.colors = new Float32Array(this.width * this.height * 3);
    this.depths = new Float32Array(this.width * this.height).fill(-Infinity);
    this.shadows = new Uint8Array(this.width * this.height);
  }

  drawFace({ corners, paint }: Face): void {
    const [origin] = corners;
    const along = unit(minus(corners[1], origin));
    const normal = unit(cross(along, minus(corners[corners.length - 1], origin)));
    const across = cross(normal, along);
    const [alongX, alongY] = screenOf(along);
    const [acrossX, acrossY] = screenOf(across);
    const area = (alongX * acrossY - alongY * acrossX) * SAMPLES;
    if (!(Math.abs(area) > 1)) return;
    const sun = dot(normal, TO_SUN) * Math.sign(dot(normal, TO_VIEWER));
    const [originX, originY] = this.sampleOf(origin);
    const [originDepth, alongDepth, acrossDepth] = [origin, along, across].map((vector) => dot(vector, TO_VIEWER));
    const isWall = Math.abs(normal[2]) < 0.3;
    this.scan(corners, (at, x, y) => {
      const u = ((x - originX) * acrossY - (y - originY) * acrossX) / area;
      const v = ((y - originY) * alongX - (x - originX) * alongY) / area;
      const depth = originDepth + u * alongDepth + v * acrossDepth;
      if (depth < this.depths[at]) return;
      const color = typeof paint === 'function' ? paint(u, v) : paint;
      // Walls darken towards the ground, which seats them on it.
      const exposure = isWall ? 0.84 + 0.16 * ramp(origin[2] + u * along[2] + v * across[2], 0, 0.35) : 1;
      if (color) this.expose(at, depth, lit(color, sun, exposure));
    });
  }

  drawBall({ centre, radius, color, glows }: Ball): void {
    const [centreX, centreY] = this.sampleOf(centre);
    const reach = radius * BALL_PIXELS * SAMPLES;
    const centreDepth = dot(centre, TO_VIEWER);
    for (let y = Math.max(0, Math.floor(centreY - reach)); y < Math.min(this.height, centreY + reach); y++) {
      for (let x = Math.max(0, Math.floor(centreX - reach)); x < Math.min(this.width, centreX + reach); x++) {
        const right = (x + 0.5 - centreX) / reach;
        const up = (centreY - y - 0.5) / reach;
        const near = Math.sqrt(1 - right * right - up * up);
        const at = y * this.width + x;
        if (!(centreDepth + near * radius >= this.depths[at])) continue;
        this.expose(at, centreDepth + near * radius, glows ? color : lit(color, 0.62 * up - 0.55 * right + 0.5 * near));
      }
    }
  }

  shade(corners: Point[]): void {
    this.scan(corners, (at) => {
      this.shadows[at] = 1;
    });
  }

  develop(): Picture {
    const { width, height } = this.frame;
    const picture = new Picture(width, height);
    const shadows = this.softShadows();
    for (let y = 0; y < height; y++) {
      for (let x = 0; x < width; x++) {
        const sum: [number, number, number] = [0, 0, 0];
        let alpha = 0;
        for (let sample = 0; sample < SAMPLES * SAMPLES; sample++) {
          const at = (y * SAMPLES + Math.floor(sample / SAMPLES)) * this.width + x * SAMPLES + (sample % SAMPLES);
          const isSolid = this.depths[at] > -Infinity;
          const weight = isSolid ? 1 : shadows[y * width + x] * SHADOW_OPACITY;
          alpha += weight;
          for (let part = 0; part < 3; part++)
            sum[part] += weight * (isSolid ? this.colors[at * 3 + part] : PALETTE.shade[part]);
        }
        picture.set(x, y, [sum[0] / alpha, sum[1] / alpha, sum[2] / alpha], alpha / SAMPLES ** 2);
      }
    }
    return picture;
  }

  private softShadows(): Float32Array {
    const { width, height } = this.frame;
    let shadows = new Float32Array(width * height);
    for (let at = 0; at < shadows.length; at++) {
      shadows[at] = this.shadows[Math.floor(at / width) * SAMPLES * this.width + (at % width) * SAMPLES];
    }
    for (let pass = 0; pass < 2 * SHADOW_BLUR_PX + 1; pass++) {
      const step = pass % 2 === 0 ? 1 : width;
      const sharp = shadows;
      shadows = new Float32Array(sharp.length);
      for (let at = step; at < sharp.length - step; at++)
        shadows[at] = (sharp[at - step] + sharp[at] + sharp[at + step]) / 3;
    }
    return shadows;
  }

  private expose(at: number, depth: number, color: Color): void {
    this.depths[at] = depth;
    for (let part = 0; part < 3; part++) this.colors[at * 3 + part] = color[part];
  }

  private sampleOf(point: Point): [number, number] {
    const [x, y] = screenOf(point);
    return [(x - this.frame.left) * SAMPLES, (y - this.frame.top) * SAMPLES];
  }

  /** Visits the samples whose centres lie in a convex polygon. */
  private scan(corners: Point[], visit: (at: number, x: number, y: number) => void): void {
    const points = corners.map((corner) => this.sampleOf(corner));
    const top = Math.max(0, Math.round(Math.min(...points.map(([, y]) => y))));
    const bottom = Math.min(this.height, Math.max(...points.map(([, y]) => y)));
    for (let y = top + 0.5; y < bottom; y++) {
      let left = Infinity;
      let right = -Infinity;
      for (let corner = 0; corner < points.length; corner++) {
        const from = points[corner];
        const to = points[(corner + 1) % points.length];
        if (from[1] <= y === to[1] <= y) continue;
        const x = from[0] + ((y - from[1]) * (to[0] - from[0])) / (to[1] - from[1]);
        left = Math.min(left, x);
        right = Math.max(right, x);
      }
      for (let x = Math.max(0, Math.round(left)); x + 0.5 <= Math.min(this.width, right); x++) {
        visit((y - 0.5) * this.width + x, x + 0.5, y);
      }
    }
  }
}
