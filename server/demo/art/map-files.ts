import { type GameMap, marches, quarry, riverside } from '../game';
import { FESTIVAL_BANNER } from '../game/builders';
import { type Art, artOf } from './object-art';
import type { Picture } from './picture';
import { tiledFiles } from './tiled-map';

/** All that a studio would hand to the map import. */
export interface DrawnMap {
  map: string;
  /** By relative path. */
  files: Map<string, Uint8Array>;
}

const COLUMNS = [
  ...['id', 'kind', 'col', 'row', 'index', 'cols', 'rows', 'direction', 'fence', 'blocks'],
  ...['biasX', 'biasY', 'frames', 'frameMs', 'animationBiasX', 'animationBiasY'],
];

/** Small things are placed by index, as a tool that paints them would. */
function placedRows(map: GameMap): Record<string, unknown>[] {
  return map.objects
    .filter(({ isLive }) => !isLive)
    .map(({ col, row, ...object }) => ({
      ...object,
      ...(object.cols * object.rows === 1 ? { index: map.indexOf(col, row) } : { col, row }),
    }));
}

function filesOf(map: GameMap, tiles: Map<string, Picture>, drawn: Map<string, Art | undefined>): DrawnMap {
  const files = tiledFiles(map, tiles);
  const rows = placedRows(map);
  const looks = map.objects.flatMap(({ kind, direction, fence }) => [
    `${kind} ${direction}`,
    ...(fence ? ['fence 0'] : []),
  ]);
  if (map.objects.some(({ level }) => level !== undefined)) looks.push(`${FESTIVAL_BANNER.kind} 0`);
  for (const look of new Set(looks)) {
    const [kind, direction] = look.split(' ');
    const art = drawn.get(look) ?? artOf(kind, Number(direction));
    drawn.set(look, art);
    rows.push(...(art?.rows ?? []));
    for (const [name, picture] of Object.entries(art?.images ?? {})) files.set(`art/${name}.png`, picture.toPng());
  }
  const lines = [COLUMNS, ...rows.map((row) => COLUMNS.map((column) => row[column] ?? ''))];
  files.set('objects.csv', new TextEncoder().encode(lines.map((cells) => `${cells.join(',')}\n`).join('')));
  return { map: map.id, files };
}

/** Draws the demo's maps, one at a time. They come out the same every time. */
export function* drawMaps(maps: readonly GameMap[] = [riverside(), marches(), quarry()]): Generator<DrawnMap> {
  const tiles = new Map<string, Picture>();
  const objects = new Map<string, Art | undefined>();
  for (const map of maps) yield filesOf(map, tiles, objects);
}
