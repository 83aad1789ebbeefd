import { Random } from '../game/random';
import { barrel } from './buildings';
import { blend, hex, PALETTE, tone } from './color';
import type { Point } from './film';
import { masonry, planks, shingles, stripes, thatch } from './materials';
import { box, lathe, post, roof } from './shapes';
import { circleAt, type Stage } from './stage';

const TURN = 2 * Math.PI;
const GROUND: Point = [0, 0, 0];

export function fountain(stage: Stage): void {
  lathe(
    stage,
    GROUND,
    [
      [0.95, 0],
      [0.95, 0.22],
      [0.8, 0.22],
      [0.8, 0.1],
    ],
    masonry(PALETTE.stone, 0.3, 0.22),
    16,
  );
  stage.face(circleAt([0, 0, 0.14], 0.81, 16), blend(PALETTE.shallows, PALETTE.deeps, 0.4));
  lathe(
    stage,
    GROUND,
    [
      [0.2, 0.14],
      [0.09, 0.32],
      [0.09, 0.55],
      [0.36, 0.68],
      [0.3, 0.69],
    ],
    PALETTE.stone,
    16,
  );
  stage.face(circleAt([0, 0, 0.68], 0.31, 16), PALETTE.shallows);
  lathe(
    stage,
    GROUND,
    [
      [0.06, 0.68],
      [0.04, 0.92],
    ],
    PALETTE.stone,
    8,
  );
}

export function spray(stage: Stage, phase: number): void {
  stage.castsShadows = false;
  for (let jet = 0; jet < 7; jet++) {
    const angle = Math.PI / 4 + ((jet - 3) * TURN) / 8.5;
    for (let drop = 0; drop < 9; drop++) {
      const age = (drop + ((phase + jet * 0.37) % 1)) / 9;
      const at: Point = [
        0.62 * age * Math.cos(angle),
        0.62 * age * Math.sin(angle),
        0.92 + 1.7 * age - 2.46 * age * age,
      ];
      stage.ball(at, 0.024, PALETTE.foam, true);
    }
  }
}

export function stall(stage: Stage): void {
  box(stage, [-0.38, 0.02, 0], [0.38, 0.36, 0.27], planks(PALETTE.plank, 0.1));
  for (const x of [-0.4, 0.4])
    for (const y of [-0.36, 0.36]) post(stage, [x, y, 0], 0.045, y < 0 ? 0.85 : 0.68, PALETTE.timber);
  for (const [index, color] of [PALETTE.flame, PALETTE.leaf, PALETTE.cloth, PALETTE.wheat].entries()) {
    stage.ball([index * 0.18 - 0.27, 0.24, 0.3], 0.07, color);
  }
  const awning = stripes(PALETTE.cloth, 0.135);
  stage.face(
    [
      [-0.47, 0.44, 0.68],
      [0.47, 0.44, 0.68],
      [0.47, -0.42, 0.88],
      [-0.47, -0.42, 0.88],
    ],
    awning,
  );
  stage.face(
    [
      [-0.47, 0.44, 0.6],
      [0.47, 0.44, 0.6],
      [0.47, 0.44, 0.68],
      [-0.47, 0.44, 0.68],
    ],
    awning,
  );
  barrel(stage, [-0.2, -0.22, 0]);
}

export function well(stage: Stage): void {
  lathe(
    stage,
    GROUND,
    [
      [0.34, 0],
      [0.34, 0.26],
      [0.25, 0.26],
    ],
    masonry(PALETTE.stone, 0.16, 0.09),
    14,
  );
  stage.face(circleAt([0, 0, 0.24], 0.27, 14), PALETTE.glass);
  for (const x of [-0.29, 0.29]) post(stage, [x, 0, 0.26], 0.05, 0.55, PALETTE.timber);
  const cover = shingles(PALETTE.terracotta);
  roof(stage, {
    at: [0, 0, 0.78],
    length: 0.5,
    span: 0.3,
    rise: 0.14,
    cover,
    trim: PALETTE.timber,
    gable: PALETTE.plank,
  });
}

export function lamp(stage: Stage): void {
  post(stage, GROUND, 0.16, 0.12, PALETTE.stone);
  post(stage, GROUND, 0.045, 0.85, PALETTE.glass);
  stage.ball([0, 0, 0.9], 0.075, hex(0xf3dfa4), true);
  lathe(
    stage,
    [0, 0, 0.96],
    [
      [0.11, 0],
      [0, 0.1],
    ],
    PALETTE.glass,
    4,
  );
}

export function tent(stage: Stage): void {
  const canvas = stripes(blend(PALETTE.plaster, PALETTE.dirt, 0.7), 0.25);
  for (const side of [-0.75, 0.75]) {
    stage.face(
      [
        [side, -0.8, 0],
        [side, 0.8, 0],
        [0, 0.8, 0.95],
        [0, -0.8, 0.95],
      ],
      canvas,
    );
    stage.face(
      [
        [-0.75, side, 0],
        [0.75, side, 0],
        [0, side, 0.95],
      ],
      (u, v) => (side > 0 && Math.abs(u - 0.75) < 0.28 - v * 0.38 ? PALETTE.timber : PALETTE.sand),
    );
  }
}

export function campfire(stage: Stage, phase: number): void {
  for (const stone of circleAt([0, 0, 0.03], 0.27, 9)) stage.ball(stone, 0.07, PALETTE.rock);
  stage.face(circleAt([0, 0, 0.01], 0.24, 9), PALETTE.timber);
  for (let tongue = 0; tongue < 12; tongue++) {
    const age = (tongue / 12 + phase) % 1;
    const sway = 0.08 * Math.sin(tongue * 2.4) * (1 - age * 0.6);
    stage.ball(
      [sway, -sway, 0.1 + age * 0.48],
      0.11 * (1 - age) + 0.01,
      blend(PALETTE.flame, PALETTE.cloth, age),
      true,
    );
  }
}

export function banner(stage: Stage, phase: number): void {
  post(stage, GROUND, 0.05, 1.6, PALETTE.timber);
  stage.ball([0, 0, 1.63], 0.05, PALETTE.flame);
  const edge = (share: number, side: number): Point => [
    0.75 * share,
    0.11 * share * Math.sin(TURN * (share * 1.2 - phase)),
    1.36 + side * 0.19 * (1 - 0.75 * share),
  ];
  for (let part = 0; part < 10; part++) {
    const [from, to] = [part / 10, (part + 1) / 10];
    stage.face([edge(from, -1), edge(to, -1), edge(to, 1), edge(from, 1)], PALETTE.cloth);
  }
}

export function garden(stage: Stage): void {
  const random = new Random('garden');
  const blooms = [hex(0xd9b8c4), PALETTE.plaster, PALETTE.wheat];
  for (const [bed, y] of [-0.85, 0, 0.85].entries()) {
    box(stage, [-1.15, y - 0.26, 0], [1.15, y + 0.26, 0.06], PALETTE.plank, PALETTE.soil);
    for (let x = -0.95; x < 1; x += 0.27) {
      stage.ball([x, y, 0.13], random.between(0.1, 0.13), PALETTE.leaf);
      stage.ball([x + random.between(-0.04, 0.08), y + 0.06, 0.25], 0.045, blooms[bed]);
    }
  }
}

export function pasture(stage: Stage): void {
  lathe(
    stage,
    [-2, -1.5, 0],
    [
      [0.5, 0],
      [0.52, 0.3],
      [0.34, 0.65],
      [0, 0.85],
    ],
    thatch,
  );
  box(stage, [0.6, -2.05, 0], [1.7, -1.75, 0.16], planks(PALETTE.plank), PALETTE.shallows);
  const flock = [
    [-1.4, 1.2],
    [-0.4, -0.3],
    [0.5, 1.4],
    [1.1, -1.1],
    [1.9, 0.5],
    [-1.9, 0.1],
  ];
  for (const [index, [x, y]] of flock.entries()) {
    const [cos, sin] = [Math.cos(index * 2.1), Math.sin(index * 2.1)];
    for (const along of [-0.08, 0.08]) {
      post(stage, [x + along * cos * 1.4, y + along * sin * 1.4, 0], 0.05, 0.12, PALETTE.timber);
      stage.ball([x + along * cos, y + along * sin, 0.22], 0.14, hex(0xeeeadf));
    }
    stage.ball([x + 0.25 * cos, y + 0.25 * sin, 0.22], 0.07, tone(PALETTE.timber, 0.9));
  }
}

/** One tile edge of fence, from the origin along col. A gate has a brace, and a corner piece a stouter post. */
export function fence(stage: Stage, piece: 'plain' | 'corner' | 'gate'): void {
  for (const x of [0, 0.5, 1]) {
    const isStout = piece !== 'plain' && x !== 0.5;
    if (piece !== 'gate' || isStout)
      post(stage, [x, 0, 0], isStout ? 0.09 : 0.06, isStout ? 0.42 : 0.34, PALETTE.plank);
  }
  for (const z of [0.11, 0.24]) box(stage, [0, -0.012, z], [1, 0.012, z + 0.05], tone(PALETTE.plank, 1.12));
  if (piece === 'gate')
    stage.face(
      [
        [0, 0.02, 0.08],
        [1, 0.02, 0.26],
        [1, 0.02, 0.31],
        [0, 0.02, 0.13],
      ],
      PALETTE.timber,
    );
}

/** The parapet of one tile of a bridge that runs along col, on its side of larger rows. */
export function parapet(stage: Stage): void {
  box(stage, [-0.5, 0.4, -0.14], [0.5, 0.52, 0.02], tone(PALETTE.plank, 0.8));
  for (const x of [-0.47, 0.47]) post(stage, [x, 0.47, -0.22], 0.07, 0.56, tone(PALETTE.plank, 0.85));
  for (const z of [0.13, 0.28]) box(stage, [-0.5, 0.45, z], [0.5, 0.5, z + 0.045], PALETTE.plank);
}
