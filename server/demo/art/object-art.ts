/** The images of the objects, with the rows of the designers' table that pin them. */
import * as buildings from './buildings';
import { type Frame, type Point, screenOf } from './film';
import { type Picture, sheetOf } from './picture';
import * as props from './props';
import { Stage } from './stage';

interface Model {
  /** Along its front, and from front to back. */
  size: readonly [number, number];
  still?: (stage: Stage) => void;
  animation?: { draw: (stage: Stage, phase: number) => void; frames: number; frameMs: number };
}

export interface Art {
  images: Record<string, Picture>;
  rows: Record<string, string | number>[];
}

const MODELS: Record<string, Model> = {
  cottage: { size: [2, 2], still: buildings.cottage },
  house: { size: [2, 2], still: buildings.house },
  manor: { size: [3, 2], still: buildings.manor },
  inn: { size: [3, 2], still: buildings.inn },
  hall: { size: [4, 3], still: buildings.hall },
  barn: { size: [3, 2], still: buildings.barn },
  keep: { size: [3, 3], still: buildings.keep },
  windmill: { size: [2, 2], still: buildings.windmill, animation: { draw: buildings.sails, frames: 12, frameMs: 130 } },
  fountain: { size: [2, 2], still: props.fountain, animation: { draw: props.spray, frames: 4, frameMs: 110 } },
  campfire: { size: [1, 1], animation: { draw: props.campfire, frames: 8, frameMs: 110 } },
  banner: { size: [1, 1], animation: { draw: props.banner, frames: 8, frameMs: 130 } },
  stall: { size: [1, 1], still: props.stall },
  well: { size: [1, 1], still: props.well },
  lamp: { size: [1, 1], still: props.lamp },
  tent: { size: [2, 2], still: props.tent },
  garden: { size: [3, 3], still: props.garden },
  pasture: { size: [6, 5], still: props.pasture },
};

function staged(direction: number, build: (stage: Stage) => void): Stage {
  const stage = new Stage(direction);
  build(stage);
  return stage;
}

/** The pixel of an image at which a point of its stage lies. */
function biasOf(pin: Point, { left, top }: Frame): [number, number] {
  const [x, y] = screenOf(pin);
  return [x - left, y - top];
}

function frameRound(frames: Frame[]): Frame {
  const left = Math.min(...frames.map((frame) => frame.left));
  const top = Math.min(...frames.map((frame) => frame.top));
  const right = Math.max(...frames.map((frame) => frame.left + frame.width));
  const bottom = Math.max(...frames.map((frame) => frame.top + frame.height));
  return { left, top, width: right - left, height: bottom - top };
}

function modelArt(kind: string, { size, still, animation }: Model, direction: number): Art {
  const [cols, rows] = direction % 2 === 0 ? size : size.toReversed();
  const pin: Point = [-cols / 2, rows / 2, 0];
  const row: Art['rows'][number] = { kind, direction };
  const images: Art['images'] = {};
  if (still) {
    const stage = staged(direction, still);
    images[`${kind}_${direction}`] = stage.render();
    [row.biasX, row.biasY] = biasOf(pin, stage.frame());
  }
  if (animation) {
    const { draw, frames, frameMs } = animation;
    const stages = Array.from({ length: frames }, (_, frame) =>
      staged(direction, (stage) => draw(stage, frame / frames)),
    );
    const frame = frameRound(stages.map((stage) => stage.frame()));
    images[`${kind}_${direction}_anim`] = sheetOf(stages.map((stage) => stage.render(frame)));
    [row.animationBiasX, row.animationBiasY] = biasOf(pin, frame);
    Object.assign(row, { frames, frameMs });
  }
  return { images, rows: [row] };
}

/** One tall picture, cut where it repeats. */
function towerArt(): Art {
  const stage = staged(0, (tall) => buildings.tower(tall, 4));
  const frame = stage.frame();
  const picture = stage.render(frame);
  const baseTop = -frame.top - 40;
  const middleTop = baseTop - buildings.TOWER_STOREY_PX;
  const [biasX, biasY] = biasOf([-1, 1, 0], frame);
  return {
    images: {
      tower_0_top: picture.slice(0, middleTop),
      tower_0_middle: picture.slice(middleTop, baseTop),
      tower_0_base: picture.slice(baseTop, frame.height),
    },
    rows: [{ kind: 'tower', direction: 0, biasX, biasY: biasY - baseTop }],
  };
}

function fenceArt(): Art {
  // Turned three quarters, a piece runs from its left end towards smaller rows.
  const pieces = { a: [3, 'corner'], b: [3, 'plain'], c: [0, 'plain'], d: [0, 'gate'] } as const;
  const art: Art = { images: {}, rows: [] };
  for (const [letter, [direction, piece]] of Object.entries(pieces)) {
    const stage = staged(direction, (empty) => props.fence(empty, piece));
    const [biasX, biasY] = biasOf([0, 0, 0], stage.frame());
    art.images[`fence_${letter}`] = stage.render();
    art.rows.push({ kind: `fence_${letter}`, biasX, biasY });
  }
  return art;
}

/** Undefined for a kind that nobody has drawn. */
export function artOf(kind: string, direction: number): Art | undefined {
  if (kind === 'tower') return towerArt();
  if (kind === 'fence') return fenceArt();
  return MODELS[kind] && modelArt(kind, MODELS[kind], direction);
}
