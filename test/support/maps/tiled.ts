import { deflateSync } from 'node:zlib';
import { diamondsOf } from './png';

export const GROUND_COLORS = [
  [80, 140, 70],
  [200, 180, 120],
  [50, 100, 190],
  [130, 130, 130],
];

/** Grass, a road at half the cost, water that blocks, and rock at three times the cost. */
export const GROUND_TILESET = {
  firstgid: 1,
  name: 'ground',
  image: 'ground.png',
  tilewidth: 64,
  tileheight: 32,
  tiles: [
    { id: 1, properties: [{ name: 'cost', value: 0.5 }] },
    { id: 2, properties: [{ name: 'blocks', value: true }] },
    { id: 3, properties: [{ name: 'cost', value: 3 }] },
  ],
};
export const [GRASS, ROAD, WATER, ROCK] = [1, 2, 3, 4];

export function tileLayer(name, width, height, gidAt, fields = {}) {
  const gids = new Uint32Array(width * height).map((_, at) => gidAt(at % width, Math.floor(at / width)));
  const data = deflateSync(gids, { level: 1 }).toString('base64');
  return { type: 'tilelayer', name, width, height, encoding: 'base64', compression: 'zlib', data, ...fields };
}

export function tiledMap(width, height, layers, fields = {}) {
  return {
    type: 'map',
    orientation: 'isometric',
    width,
    height,
    tilewidth: 64,
    tileheight: 32,
    tilesets: [GROUND_TILESET],
    layers,
    ...fields,
  };
}

/** An upload. Text and JSON become bytes, and the ground's image is always there. */
export function filesOf(contents) {
  const bytesOf = (content) =>
    content instanceof Uint8Array
      ? content
      : Buffer.from(typeof content === 'string' ? content : JSON.stringify(content));
  const all = { 'ground.png': diamondsOf(GROUND_COLORS), ...contents };
  return new Map(
    Object.entries(all).flatMap(([path, content]) => (content === undefined ? [] : [[path, bytesOf(content)]])),
  );
}

export function groundFiles(width, height, gidAt, more = {}) {
  return filesOf({ 'map.tmj': tiledMap(width, height, [tileLayer('ground', width, height, gidAt)]), ...more });
}
