/** Each model stands on the origin, in the middle of its footprint, and faces larger rows. */
import { blend, type Color, hex, PALETTE, tone } from './color';
import { PIXELS_UP, type Point } from './film';
import {
  doorAt,
  type Facade,
  facade,
  type Material,
  masonry,
  planks,
  plaster,
  shingles,
  thatch,
  windowAt,
} from './materials';
import { box, floor, lathe, post, roof, walls } from './shapes';
import type { Stage } from './stage';

interface House extends Facade {
  length: number;
  span: number;
  rise: number;
  cover: Material;
  trim: Color;
  at?: Point;
  isHipped?: boolean;
  isCrosswise?: boolean;
}

const stonework = masonry(PALETTE.stone);
const TILED = { cover: shingles(PALETTE.terracotta), trim: tone(PALETTE.terracotta, 0.75) };
const SLATED = { cover: shingles(PALETTE.slate), trim: tone(PALETTE.slate, 0.75) };
const THATCHED = { cover: thatch, trim: tone(PALETTE.thatch, 0.75) };
const FRAMED = { fabric: plaster(PALETTE.plaster), isFramed: true, storeyHeight: 0.76 };
const OF_STONE = { fabric: stonework, isFramed: false, storeyHeight: 0.78 };

function building(stage: Stage, house: House): void {
  const { length, span, storeys, storeyHeight, fabric, isHipped, isCrosswise, at: [x, y] = [0, 0, 0] } = house;
  const [width, depth] = isCrosswise ? [span, length] : [length, span];
  const height = storeys * storeyHeight;
  walls(stage, [x - width / 2, y - depth / 2, 0], [x + width / 2, y + depth / 2, height], (wallLength, side) =>
    facade(house, wallLength, side === 0),
  );
  const gable: Material = (u, v) => windowAt(u - span / 2, v - 0.14, 0.06, 0.16) ?? tone(fabric(u, v), 0.94);
  roof(stage, { ...house, at: [x, y, height], gable: isHipped ? undefined : gable });
}

function chimney(stage: Stage, [x, y, top]: Point): void {
  post(stage, [x, y, top - 0.7], 0.2, 0.7, masonry(PALETTE.stone, 0.12, 0.09));
  box(stage, [x - 0.12, y - 0.12, top], [x + 0.12, y + 0.12, top + 0.05], PALETTE.stone);
  floor(stage, [x - 0.06, y - 0.06, 0], [x + 0.06, y + 0.06, top + 0.055], PALETTE.shade);
}

export function barrel(stage: Stage, at: Point): void {
  const outline = [
    [0.09, 0],
    [0.115, 0.13],
    [0.09, 0.26],
    [0, 0.26],
  ] as const;
  lathe(stage, at, outline, planks(PALETTE.plank, 0.07), 10);
}

function shrub(stage: Stage, x: number, y: number): void {
  stage.ball([x, y, 0.1], 0.14, PALETTE.leaf);
  stage.ball([x + 0.13, y + 0.02, 0.07], 0.1, tone(PALETTE.leaf, 1.1));
}

export function cottage(stage: Stage): void {
  building(stage, {
    ...FRAMED,
    ...THATCHED,
    isFramed: false,
    length: 1.65,
    span: 1.4,
    storeys: 1,
    rise: 0.68,
    isHipped: false,
  });
  chimney(stage, [-0.45, -0.15, 1.62]);
  shrub(stage, -0.65, 0.84);
}

export function house(stage: Stage): void {
  building(stage, {
    ...FRAMED,
    ...TILED,
    length: 1.6,
    span: 1.5,
    storeys: 1,
    storeyHeight: 0.9,
    rise: 0.72,
    isCrosswise: true,
  });
  chimney(stage, [0.3, -0.4, 1.75]);
  barrel(stage, [0.86, 0.7, 0]);
}

export function manor(stage: Stage): void {
  const fabric = plaster(blend(PALETTE.plaster, PALETTE.wheat, 0.3));
  building(stage, {
    ...FRAMED,
    ...SLATED,
    fabric,
    isFramed: false,
    length: 2.6,
    span: 1.45,
    storeys: 2,
    storeyHeight: 0.68,
    rise: 0.6,
    isHipped: true,
  });
  chimney(stage, [0.7, -0.15, 2.15]);
  shrub(stage, -1.1, 0.86);
  shrub(stage, 0.9, 0.86);
}

export function inn(stage: Stage): void {
  building(stage, { ...FRAMED, ...TILED, length: 2.7, span: 1.35, storeys: 2, rise: 0.66, at: [0, -0.18, 0] });
  building(stage, {
    ...FRAMED,
    ...TILED,
    length: 1.1,
    span: 1.1,
    storeys: 2,
    rise: 0.54,
    at: [-0.6, 0.32, 0],
    isCrosswise: true,
  });
  chimney(stage, [0.9, -0.3, 2.42]);
  barrel(stage, [1.15, 0.7, 0]);
  barrel(stage, [0.9, 0.74, 0]);
}

export function hall(stage: Stage): void {
  building(stage, {
    ...OF_STONE,
    ...SLATED,
    length: 3.6,
    span: 2,
    storeys: 2,
    rise: 0.85,
    at: [0, -0.3, 0],
    isHipped: true,
  });
  building(stage, {
    ...OF_STONE,
    ...SLATED,
    length: 1.5,
    span: 1.5,
    storeys: 2,
    rise: 0.66,
    at: [0, 0.45, 0],
    isCrosswise: true,
  });
  box(stage, [-0.5, 1.2, 0], [0.5, 1.45, 0.06], PALETTE.stone);
  const clock: Material = (u, v) => {
    const off = Math.hypot(u - 0.28, v - 0.52);
    return off < 0.03 || (off > 0.15 && off < 0.19) ? PALETTE.timber : off < 0.19 ? PALETTE.foam : stonework(u, v);
  };
  post(stage, [0, -0.3, 2.2], 0.56, 0.85, clock);
  roof(stage, {
    at: [0, -0.3, 3.05],
    length: 0.5,
    span: 0.5,
    rise: 0.5,
    cover: shingles(hex(0x7fa497)),
    trim: hex(0x5f8076),
  });
}

export function barn(stage: Stage): void {
  const boards = planks(blend(PALETTE.cloth, PALETTE.plank, 0.4));
  walls(
    stage,
    [-1.3, -0.78, 0],
    [1.3, 0.78, 0.95],
    (length, side) => (u, v) => (side === 0 ? doorAt(u - length / 2, v, 0.36, 0.74) : undefined) ?? boards(u, v),
  );
  roof(stage, { ...THATCHED, at: [0, 0, 0.95], length: 2.6, span: 1.56, rise: 0.78, gable: boards });
}

export const TOWER_STOREY_PX = 26;

/** Between its door and its roof it repeats exactly, so that it can be cut into pieces that stack. */
export function tower(stage: Stage, storeys: number): void {
  const storey = TOWER_STOREY_PX / PIXELS_UP;
  const blocks = masonry(PALETTE.stone, 0.26, storey / 4, 4);
  const height = storeys * storey;
  walls(stage, [-0.62, -0.62, 0], [0.62, 0.62, height], (length, side) => (u, v) => {
    const fromMiddle = u - length / 2;
    const door = side === 0 ? doorAt(fromMiddle, v) : undefined;
    return (v < storey ? door : windowAt(fromMiddle, (v % storey) - 0.2, 0.06)) ?? blocks(u, v);
  });
  box(stage, [-0.76, -0.76, 0], [0.76, 0.6, 0.22], stonework, PALETTE.stone);
  box(stage, [-0.72, -0.72, height], [0.72, 0.72, height + 0.3], planks(PALETTE.plank));
  roof(stage, { ...SLATED, at: [0, 0, height + 0.32], length: 1.36, span: 1.36, rise: 0.85 });
}

export function keep(stage: Stage): void {
  walls(
    stage,
    [-1.1, -1.1, 0],
    [1.1, 1.1, 0.95],
    (length, side) => (u, v) => (side === 0 ? doorAt(u - length / 2, v, 0.26, 0.7) : undefined) ?? stonework(u, v),
  );
  floor(stage, [-1.1, -1.1, 0], [1.1, 1.1, 0.9], tone(PALETTE.stone, 0.8));
  for (const side of [-1.04, 1.04]) {
    for (let along = -0.6; along < 0.7; along += 0.3) {
      post(stage, [along, side, 0.95], 0.14, 0.13, PALETTE.stone);
      post(stage, [side, along, 0.95], 0.14, 0.13, PALETTE.stone);
    }
    for (const other of [-1.04, 1.04]) {
      lathe(
        stage,
        [side, other, 0],
        [
          [0.36, 0],
          [0.33, 1.3],
        ],
        stonework,
      );
      lathe(
        stage,
        [side, other, 1.3],
        [
          [0.43, 0],
          [0, 0.6],
        ],
        TILED.cover,
      );
    }
  }
  building(stage, {
    ...OF_STONE,
    ...TILED,
    length: 1.1,
    span: 1.1,
    storeys: 3,
    storeyHeight: 0.7,
    rise: 0.6,
    isHipped: true,
  });
}

export function windmill(stage: Stage): void {
  const whitewash = plaster(PALETTE.plaster);
  const wall: Material = (u, v) => doorAt(u - 1, v) ?? (v < 0.3 ? stonework(u, v) : whitewash(u, v));
  lathe(
    stage,
    [0, 0, 0],
    [
      [0.74, 0],
      [0.5, 1.75],
    ],
    wall,
    24,
  );
  lathe(
    stage,
    [0, 0, 1.72],
    [
      [0.62, 0],
      [0.42, 0.35],
      [0, 0.66],
    ],
    thatch,
  );
}

/** `phase` runs from 0 to 1 in a quarter turn, after which the four sails look as they did. */
export function sails(stage: Stage, phase: number): void {
  stage.castsShadows = false;
  for (let sail = 0; sail < 4; sail++) {
    const angle = ((sail + phase) * Math.PI) / 2;
    const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
    const strip = (from: number, near: number, far: number, y: number): Point[] =>
      [
        [from, near],
        [1.3, near],
        [1.3, far],
        [from, far],
      ].map(([out, side]) => [out * cos - side * sin, y, 1.8 + out * sin + side * cos]);
    stage.face(strip(0.28, 0.02, 0.32, 0.78), planks(PALETTE.foam, 0.17));
    stage.face(strip(0, -0.03, 0.03, 0.8), PALETTE.timber);
  }
  stage.ball([0, 0.8, 1.8], 0.08, PALETTE.timber);
}
