import { unproject, type WorldBox } from '@/lib/geometry/projection';
import { tileFromGrid } from '@/lib/geometry/transforms';
import type { TerrainLayer, TileLayer } from '@/lib/model/map-document';
import { asCutOut, Occupancy, type Piece } from './piece';
import { boxOfPixels, shifted, unionOf, withinReach } from './plane';
import { boxOfPlaced, drawPlaced } from './shapes';
import type { Terrain } from './terrain';

const tallLayers = new WeakMap<Terrain, TerrainLayer[]>();

function layersWithTallTiles(terrain: Terrain): TerrainLayer[] {
  let layers = tallLayers.get(terrain);
  if (!layers) {
    const isTall = [false, ...terrain.tiles.summaries.map((summary) => summary.isTall)];
    const hasTall = (layer: TileLayer): boolean =>
      !layer.isFlat && Boolean(terrain.cells.get(layer)?.some((value) => isTall[value]));
    const all = isTall.includes(true) ? terrain.document.layers : [];
    layers = all.filter((layer) => layer.type === 'shapes' || (layer.type === 'tiles' && hasTall(layer)));
    tallLayers.set(terrain, layers);
  }
  return layers;
}

/**
 * The terrain's trees and walls that may hide some pieces. The terrain is painted whole and exactly as in
 * Tiled, so these are not drawn again: they are cut out of whatever stands behind them.
 */
export function tallTilesOver(terrain: Terrain | undefined, pieces: readonly Piece[], view: WorldBox): Piece[] {
  const layers = terrain ? layersWithTallTiles(terrain) : [];
  if (!terrain || layers.length === 0 || pieces.length === 0) return [];
  const { tiles, document } = terrain;
  const occupancy = new Occupancy(view, pieces);
  const used = unionOf(pieces.map(({ box }) => box));
  const area = {
    ...{ minX: Math.max(used.minX, view.minX), minY: Math.max(used.minY, view.minY) },
    ...{ maxX: Math.min(used.maxX, view.maxX), maxY: Math.min(used.maxY, view.maxY) },
  };
  const found: Piece[] = [];
  for (const layer of layers) {
    if (layer.type === 'shapes') {
      for (const each of layer.tiles) {
        const placed = { ...each, pivotX: each.pivotX + layer.x, pivotY: each.pivotY + layer.y };
        const box = boxOfPlaced(placed);
        if (!tiles.summaries[placed.tile]?.isTall || !occupancy.touches(box.minX, box.minY, box.maxX, box.maxY))
          continue;
        const foot = { x: (box.minX + box.maxX) / 2, y: box.maxY - document.projection.tileHeight / 2 };
        const draw: Piece['draw'] = (context, scale) => drawPlaced(context, placed, tiles.sprite(placed.tile), scale);
        found.push({ ...tileFromGrid(unproject(foot, document.projection)), cols: 1, rows: 1, box, draw });
      }
    }
    const cells = layer.type === 'tiles' && terrain.cells.get(layer);
    if (!cells) continue;
    const visit = (tile: number, centreX: number, centreY: number, col: number, row: number): void => {
      const art = tiles.summaries[tile]?.isTall && tiles.art(tile);
      if (!art) return;
      const { width, height } = art;
      const [x, y] = [centreX + layer.x + art.x, centreY + layer.y + art.y];
      if (!occupancy.touches(x, y, x + width, y + height)) return;
      const draw: Piece['draw'] = (context, scale) =>
        context.drawImage(tiles.sprite(tile).at(width * scale), x, y, width, height);
      found.push({ col, row, cols: 1, rows: 1, box: boxOfPixels({ x, y, width, height }), draw });
    };
    for (const run of terrain.runsOver(withinReach(shifted(area, -layer.x, -layer.y), tiles.reach))) {
      terrain.visitRun(cells, run, visit);
    }
  }
  return found.map(asCutOut);
}
