/** A game map as its artists would have saved it from Tiled. */
import { HALF_HEIGHT, HALF_WIDTH, TILE_HEIGHT, TILE_WIDTH } from '../game/geometry';
import { hashAt, noiseAt, Random } from '../game/random';
import { type GameMap, GROUND_COSTS } from '../game/world/game-map';
import { PALETTE } from './color';
import type { Frame } from './film';
import { COATS, type Coat, deck, GRASS, groundTile, RIPPLE_FRAMES, ripples } from './ground';
import { broadleaf, conifer, knoll, rocks } from './nature';
import type { Picture } from './picture';
import { parapet } from './props';
import { Stage } from './stage';
import { Tileset } from './tileset';

type TileAt = (col: number, row: number) => number;

const ALL_NEIGHBOURS = 0b111_111_111;
const RIPPLE_FRAME_MS = 320;
const SCENERY_FRAME: Frame = { left: -48, top: -88, width: 112, height: 112 };
const VARIANTS = 8;

function neighboursOf(map: GameMap, { grounds }: Coat, col: number, row: number): number {
  let neighbours = 0;
  for (let bit = 0; bit < 9; bit++) {
    if (grounds.includes(map.groundAt(col + (bit % 3) - 1, row + Math.floor(bit / 3) - 1))) neighbours |= 1 << bit;
  }
  return neighbours;
}

function isWay(map: GameMap, col: number, row: number): boolean {
  return ['road', 'bridge', 'paving'].includes(map.groundAt(col, row));
}

/** Whether the bridge on this tile runs along col; undefined where there is none. It rests on each bank. */
function bridgeAt(map: GameMap, col: number, row: number): boolean | undefined {
  if (!isWay(map, col, row) || !map.isNear(col, row, 1, ['bridge'])) return undefined;
  return [-2, -1, 1, 2].filter((step) => isWay(map, col + step, row)).length > 2;
}

function groundLayers(map: GameMap, tiles: Tileset): Record<string, TileAt> {
  const coatTile = (coat: Coat, col: number, row: number, neighbours = ALL_NEIGHBOURS): number => {
    const [inCol, inRow] = [col % coat.period, row % coat.period];
    return (
      neighbours &&
      tiles.gid(`${coat.name} ${inCol} ${inRow} ${neighbours}`, () => groundTile(coat, inCol, inRow, neighbours))
    );
  };
  const layers: Record<string, TileAt> = { grass: (col, row) => coatTile(GRASS, col, row) };
  for (const coat of COATS)
    layers[coat.name] = (col, row) => coatTile(coat, col, row, neighboursOf(map, coat, col, row));
  layers.ripples = (col, row) => {
    const isOpenWater = [-1, 0, 1].every(
      (step) => map.groundAt(col + step, row) === 'water' && map.groundAt(col, row + step) === 'water',
    );
    if (!isOpenWater || hashAt(col, row, 30) < 0.3) return 0;
    const variant = Math.floor(hashAt(col, row, 31) * VARIANTS);
    const frames = Array.from(
      { length: RIPPLE_FRAMES },
      (_, frame) => () => groundTile(ripples(frame), variant, 0, ALL_NEIGHBOURS),
    );
    return tiles.animation(`ripples ${variant}`, frames, RIPPLE_FRAME_MS);
  };
  layers.bridges = (col, row) => {
    const runsAlongCol = bridgeAt(map, col, row);
    return runsAlongCol === undefined ? 0 : coatTile(deck(runsAlongCol), col, row);
  };
  return layers;
}

function sceneryLayers(map: GameMap, tiles: Tileset): Record<string, TileAt> {
  const staged = (key: string, direction: number, build: (stage: Stage) => void): number =>
    tiles.gid(key, () => {
      const stage = new Stage(direction);
      build(stage);
      return stage.render(SCENERY_FRAME);
    });
  const scenery: TileAt = (col, row) => {
    const variant = Math.floor(hashAt(col, row, 32) * VARIANTS);
    const grow = (name: string, model: typeof rocks, smallest: number, largest: number): number =>
      staged(`${name} ${variant}`, 0, (stage) =>
        model(stage, new Random(`${name} ${variant}`), smallest + ((largest - smallest) * variant) / VARIANTS),
      );
    const isPine = noiseAt(col / 7, row / 7, 33) + 0.5 * hashAt(col, row, 34) > 0.78;
    switch (map.groundAt(col, row)) {
      case 'forest':
        return isPine ? grow('pine', conifer, 0.8, 1.12) : grow('oak', broadleaf, 0.85, 1.22);
      case 'woods':
        return isPine ? grow('young pine', conifer, 0.5, 0.72) : grow('young oak', broadleaf, 0.52, 0.75);
      case 'hills':
        return hashAt(col, row, 35) < 0.6 ? grow('knoll', knoll, 0.7, 1.15) : 0;
      case 'rock':
        return map.isNear(col, row, 1, ['grass', 'sand', 'road', 'hills'])
          ? grow('boulder', rocks, 0.3, 0.7)
          : grow('crag', rocks, 0.6, 1.45);
      default:
        return 0;
    }
  };
  const parapets =
    (side: number): TileAt =>
    (col, row) => {
      const runsAlongCol = bridgeAt(map, col, row);
      if (runsAlongCol === undefined || (runsAlongCol ? isWay(map, col, row + side) : isWay(map, col + side, row)))
        return 0;
      const direction = runsAlongCol ? 1 - side : 2 + side;
      return staged(`parapet ${direction}`, direction, (stage) => {
        stage.castsShadows = false;
        parapet(stage);
      });
    };
  return { 'far parapets': parapets(-1), scenery, 'near parapets': parapets(1) };
}

/** Layers for the designers, which are not drawn: what each step costs, and where the ground is a wall. */
function ruleLayers(map: GameMap, tiles: Tileset): Record<string, TileAt> {
  const swatch = (): Picture =>
    groundTile({ name: 'swatch', grounds: [], period: 1, ink: () => [PALETTE.cloth, 0.4] }, 0, 0, ALL_NEIGHBOURS);
  return {
    costs(col, row) {
      const value = GROUND_COSTS[map.groundAt(col, row)];
      return value
        ? tiles.gid(`cost ${value}`, swatch, () => ({ properties: [{ name: 'cost', type: 'float', value }] }))
        : 0;
    },
    collision: (col, row) => (GROUND_COSTS[map.groundAt(col, row)] ? 0 : tiles.gid('wall', swatch)),
  };
}

/** The map's `.tmj` and its tilesets' images, by path. */
export function tiledFiles(map: GameMap, drawn: Map<string, Picture>): Map<string, Uint8Array> {
  const ground = new Tileset('ground', 1, drawn);
  const { left, top, height } = SCENERY_FRAME;
  const scenery = new Tileset('scenery', 10_001, drawn, { x: left + HALF_WIDTH, y: top + height - HALF_HEIGHT });
  const hidden = ruleLayers(map, ground);
  const layers = Object.entries({ ...groundLayers(map, ground), ...sceneryLayers(map, scenery), ...hidden })
    .map(([name, tileAt]) => ({ name, data: map.ground.map((_, index) => tileAt(...map.placeOf(index))) }))
    .filter(({ data }) => data.some(Boolean))
    .map((layer, index) => ({
      id: index + 1,
      type: 'tilelayer',
      x: 0,
      y: 0,
      width: map.cols,
      height: map.rows,
      opacity: 1,
      visible: !(layer.name in hidden),
      ...layer,
    }));
  const tilesets = [ground, scenery].filter((tileset) => !tileset.isEmpty).map((tileset) => tileset.finish());
  const document = {
    type: 'map',
    version: '1.10',
    orientation: 'isometric',
    renderorder: 'right-down',
    infinite: false,
    width: map.cols,
    height: map.rows,
    tilewidth: TILE_WIDTH,
    tileheight: TILE_HEIGHT,
    tilesets: tilesets.map(({ entry }) => entry),
    layers,
  };
  return new Map([
    [`${map.id}.tmj`, new TextEncoder().encode(JSON.stringify(document))],
    ...tilesets.map(({ image, png }) => [image, png] as const),
  ]);
}
