import { padBox } from '@/lib/geometry/box';
import { type WorldBox, worldBoxesOverlap } from '@/lib/geometry/projection';
import { type Cells, colsOf, tileCountOf } from '@/lib/map/cells';
import type { ImageLayer, ShapeLayer, TerrainDocument, TileLayer } from '@/lib/model/map-document';
import { packColor, paintCells } from './paint-cells';
import { boxOfPixels, enterPlane, planeBoxOf, shifted, unionOf, withinReach } from './plane';
import { type Painter, RASTER_PX, type RasterJob } from './raster-cache';
import { boxOfPlaced, drawPlaced, drawShape } from './shapes';
import { makeSurface, Sprite, tinted } from './sprite';
import { PLAIN_TILE_PX, TileSet } from './tile-set';

/** Below this width a tile is one colour. A small map can afford its art further out. */
const ART_TILE_PX = 12;
const SMALL_MAP = { tiles: 100_000, artTilePx: 3 };
const ANIMATED_TILE_PX = 24;
const STEP_MS = 0.5;
const PIXELS_A_STEP = 60_000;
/** What a call costs, in pixels. */
const CALL_PIXELS = 400;
const MAX_REPEATS = 4096;

export interface TileRun {
  /** The first tile, and the step to the next. */
  col: number;
  row: number;
  colStep: number;
  rowStep: number;
  count: number;
}

/** An imported terrain, painted layer by layer as Tiled paints it. */
export class Terrain implements Painter {
  readonly tiles: TileSet;
  readonly extent: WorldBox;
  readonly maxScale: number;
  readonly hasPreview = true;
  readonly artScale: number;
  private readonly pictures = new Map<ImageLayer, Sprite>();

  constructor(
    readonly document: TerrainDocument,
    readonly cells: ReadonlyMap<TileLayer, Cells>,
    images: (ImageBitmap | undefined)[],
  ) {
    const { projection, bounds, layers } = document;
    this.tiles = new TileSet(document, images);
    this.maxScale = document.tiles.some(({ color }) => color) ? PLAIN_TILE_PX / projection.tileWidth : 1;
    const artTilePx = tileCountOf(bounds) <= SMALL_MAP.tiles ? SMALL_MAP.artTilePx : ART_TILE_PX;
    this.artScale = Math.min(this.maxScale / 2, artTilePx / projection.tileWidth);
    for (const layer of layers) {
      const image = layer.type === 'image' && images[layer.image];
      if (!image) continue;
      const sprite = new Sprite(tinted(image, layer.tint));
      // Halving a large picture is too slow for a frame.
      sprite.at(0);
      this.pictures.set(layer, sprite);
    }
    const centres = planeBoxOf(padBox(bounds, 0.5), projection);
    const { minX, minY, maxX, maxY } = this.tiles.reach;
    const tiled = withinReach(centres, { minX: -maxX, minY: -maxY, maxX: -minX, maxY: -minY });
    this.extent = unionOf(
      layers.flatMap((layer) => {
        if (layer.type === 'image') return this.boxOfImage(layer);
        const points = layer.type === 'shapes' ? layer.shapes.flatMap((shape) => shape.points) : [];
        const boxes = layer.type === 'shapes' ? layer.tiles.map(boxOfPlaced) : [];
        const marks = points.map(([x, y]) => ({ minX: x, minY: y, maxX: x, maxY: y }));
        return [tiled, ...boxes, ...marks].map((box) => shifted(box, layer.x, layer.y));
      }),
    );
  }

  *paint(job: RasterJob): Generator<void, boolean> {
    const { surface, box, scale } = job;
    const { layers } = this.document;
    const firstTiles = layers.find(({ type }) => type === 'tiles');
    for (const layer of layers) {
      surface.save();
      enterPlane(surface, shifted(box, -layer.x, -layer.y), scale);
      surface.globalAlpha = layer.opacity;
      if (layer.type === 'image') yield* this.paintImage(job, layer);
      else if (layer.type === 'shapes') yield* this.paintShapes(job, layer);
      else if (scale >= this.artScale && !job.isPreview) yield* this.paintTiles(job, layer, layer === firstTiles);
      else if (layer === firstTiles) yield* this.paintColors(job, layer === layers[0]);
      surface.restore();
    }
    return true;
  }

  /** The lines of tiles whose centres lie in a box of the plane, in Tiled's order of drawing. */
  *runsOver(box: WorldBox): Generator<TileRun> {
    const { projection, bounds, order } = this.document;
    const isSquare = projection.shape === 'square';
    const [across, down] = [projection.tileWidth, projection.tileHeight].map((side) => (isSquare ? side : side / 2));
    const [left, right] = [box.minX / across, box.maxX / across];
    const first = Math.max(Math.ceil(box.minY / down), bounds.minRow + (isSquare ? 0 : bounds.minCol));
    const last = Math.min(Math.floor(box.maxY / down), bounds.maxRow + (isSquare ? 0 : bounds.maxCol));
    for (let line = first; line <= last; line++) {
      if (isSquare) {
        const [from, to] = [Math.max(Math.ceil(left), bounds.minCol), Math.min(Math.floor(right), bounds.maxCol)];
        const row = order?.upwards ? first + last - line : line;
        yield {
          col: order?.leftwards ? to : from,
          row,
          colStep: order?.leftwards ? -1 : 1,
          rowStep: 0,
          count: to - from + 1,
        };
      } else {
        const col = Math.max(Math.ceil((line + left) / 2), bounds.minCol, line - bounds.maxRow);
        const end = Math.min(Math.floor((line + right) / 2), bounds.maxCol, line - bounds.minRow);
        yield { col, row: line - col, colStep: 1, rowStep: -1, count: end - col + 1 };
      }
    }
  }

  /** Calls `visit` for each filled cell of a run, with its place in `tiles` and its centre. */
  visitRun(
    cells: Cells,
    run: TileRun,
    visit: (tile: number, x: number, y: number, col: number, row: number) => void,
  ): void {
    const { bounds, projection } = this.document;
    const { tileWidth, tileHeight, shape } = projection;
    const cols = colsOf(bounds);
    for (let step = 0, { col, row } = run; step < run.count; step++, col += run.colStep, row += run.rowStep) {
      const value = cells[(row - bounds.minRow) * cols + col - bounds.minCol];
      if (!value) continue;
      if (shape === 'square') visit(value - 1, col * tileWidth, row * tileHeight, col, row);
      else visit(value - 1, ((col - row) * tileWidth) / 2, ((col + row) * tileHeight) / 2, col, row);
    }
  }

  private *paintTiles(
    { surface, box, scale, validity }: RasterJob,
    layer: TileLayer,
    isFloor: boolean,
  ): Generator<void> {
    const { tiles } = this;
    const cells = this.cells.get(layer) as Cells;
    const local = shifted(box, -layer.x, -layer.y);
    const isAnimated = scale * this.document.projection.tileWidth >= ANIMATED_TILE_PX;
    let stepEnd = performance.now() + STEP_MS;
    let work = 0;
    function draw(placed: number, x: number, y: number): void {
      const tile = isAnimated ? tiles.frameOf(placed, validity) : placed;
      const art = tiles.art(tile);
      if (!art || y + art.y > local.maxY || x + art.x > local.maxX) return;
      if (y + art.y + art.height < local.minY || x + art.x + art.width < local.minX) return;
      surface.drawImage(
        tiles.sprite(tile, layer.tint).at(art.width * scale),
        x + art.x,
        y + art.y,
        art.width,
        art.height,
      );
      work += CALL_PIXELS + art.width * art.height * scale * scale;
    }
    for (const run of this.runsOver(withinReach(local, tiles.reach))) {
      this.visitRun(cells, run, draw);
      // Drawing is put off, so it is counted. Cutting a new sprite is not, so the clock shows it.
      if (work < PIXELS_A_STEP && performance.now() < stepEnd) continue;
      yield;
      [work, stepEnd] = [0, performance.now() + STEP_MS];
    }
    // Where shrunken tiles meet, each covers part of a pixel and the page would show through as a seam.
    if (isFloor && scale !== 1 && layer.opacity === 1) {
      surface.resetTransform();
      for (let pass = 0; pass < 2; pass++) {
        yield;
        surface.drawImage(surface.canvas, 0, 0);
      }
    }
  }

  /** All the tile layers at once, each tile as its average colour. */
  private *paintColors(job: RasterJob, isFirst: boolean): Generator<void> {
    const { projection, bounds } = this.document;
    const cols = colsOf(bounds);
    const layers = [...this.cells].reverse();
    const grids = layers.map(([, cells]) => cells);
    const opacities = layers.map(([{ opacity }]) => opacity);
    const colors = Float32Array.from([0, 0, 0, 0, ...this.tiles.summaries.flatMap(({ color }) => color)]);
    function colorAt(col: number, row: number): number {
      let red = 0;
      let green = 0;
      let blue = 0;
      let cover = 0;
      for (let layer = 0; layer < grids.length && cover < 0.99; layer++) {
        const at = 4 * grids[layer][row * cols + col];
        if (at === 0) continue;
        const share = colors[at + 3] * opacities[layer] * (1 - cover);
        red += colors[at] * share;
        green += colors[at + 1] * share;
        blue += colors[at + 2] * share;
        cover += share;
      }
      return cover > 0 ? packColor(red / cover, green / cover, blue / cover, cover * 255) : 0;
    }
    // Pixels are put, not blended, so they would wipe out a picture below.
    const surface = isFirst ? job.surface : makeSurface(RASTER_PX, RASTER_PX);
    yield* paintCells({ ...job, surface }, projection, bounds, colorAt);
    job.surface.resetTransform();
    if (!isFirst) job.surface.drawImage(surface.canvas, 0, 0);
  }

  private boxOfImage(layer: ImageLayer): WorldBox {
    const { width, height } = this.pictures.get(layer)?.bitmap ??
      this.document.images[layer.image] ?? { width: 0, height: 0 };
    const box = boxOfPixels({ x: layer.x, y: layer.y, width, height });
    return {
      ...box,
      ...(layer.repeatX && { minX: -Infinity, maxX: Infinity }),
      ...(layer.repeatY && { minY: -Infinity, maxY: Infinity }),
    };
  }

  private *paintImage({ surface, box, scale }: RasterJob, layer: ImageLayer): Generator<void> {
    if (!worldBoxesOverlap(this.boxOfImage(layer), box)) return;
    const sprite = this.pictures.get(layer);
    if (!sprite) {
      const { width = 0, height = 0 } = this.document.images[layer.image] ?? {};
      const points: [number, number][] = [
        [0, 0],
        [width, 0],
        [width, height],
        [0, height],
      ];
      drawShape(surface, { kind: 'polygon', name: '', points }, '#ff00ff', scale);
      return;
    }
    const { width, height } = sprite.bitmap;
    const local = shifted(box, -layer.x, -layer.y);
    const starts = (min: number, max: number, side: number, repeats?: boolean): number[] => {
      const first = Math.floor(min / side);
      const length = Math.min(MAX_REPEATS, Math.ceil(max / side) - first);
      return repeats ? Array.from({ length }, (_, at) => (first + at) * side) : [0];
    };
    const [xs, ys] = [
      starts(local.minX, local.maxX, width, layer.repeatX),
      starts(local.minY, local.maxY, height, layer.repeatY),
    ];
    if (xs.length * ys.length > MAX_REPEATS) {
      surface.fillStyle = sprite.color;
      surface.fillRect(
        xs[0],
        ys[0],
        layer.repeatX ? local.maxX - xs[0] : width,
        layer.repeatY ? local.maxY - ys[0] : height,
      );
      return;
    }
    for (const y of ys) {
      for (const x of xs) surface.drawImage(sprite.at(width * scale), x, y, width, height);
      yield;
    }
  }

  private *paintShapes({ surface, box, scale, validity }: RasterJob, layer: ShapeLayer): Generator<void> {
    const local = shifted(box, -layer.x, -layer.y);
    let drawn = 0;
    for (const placed of layer.tiles) {
      if (!worldBoxesOverlap(boxOfPlaced(placed), local) || !this.tiles.art(placed.tile)) continue;
      const tile = this.tiles.frameOf(placed.tile, validity);
      drawPlaced(surface, placed, this.tiles.sprite(this.tiles.art(tile) ? tile : placed.tile, layer.tint), scale);
      if (++drawn % 32 === 0) yield;
    }
    if (scale < this.artScale) return;
    for (const shape of layer.shapes) {
      drawShape(surface, shape, layer.color, scale);
      if (++drawn % 32 === 0) yield;
    }
  }
}
