import type { Projection, WorldBox } from '@/lib/geometry/projection';
import { hueOfName } from '@/lib/map/name-hash';
import type { TerrainDocument, TileArt } from '@/lib/model/map-document';
import { boxOfPixels, unionOf, type Validity } from './plane';
import { makeSurface, paintBitmap, Sprite, type Surface2D, tinted } from './sprite';

/** A tile without a picture is painted this wide. */
export const PLAIN_TILE_PX = 256;
const PROBE_PX = 16;
const PROBES_ACROSS = 256;
const MAX_SPRITE_PX = 16_384;

/** What a tile looks like from afar. */
export interface TileSummary {
  /** Red, green and blue from 0 to 255, then how much of a tile it covers, from 0 to 1. */
  color: [number, number, number, number];
  /** It rises far enough above its tile to hide someone behind it. */
  isTall: boolean;
}

/** The pictures of a terrain's tiles, each cut, flipped and tinted when it is first needed. */
export class TileSet {
  readonly summaries: TileSummary[];
  /** Round a tile's centre, every picture lies within this. */
  readonly reach: WorldBox;
  private readonly tiles: TileArt[];
  private readonly sprites = new Map<string | undefined, Sprite[]>();

  constructor(
    private readonly terrain: TerrainDocument,
    private readonly images: (ImageBitmap | undefined)[],
  ) {
    const { tileWidth, tileHeight } = terrain.projection;
    const cell = { x: -tileWidth / 2, y: -tileHeight / 2, width: tileWidth, height: tileHeight };
    this.tiles = terrain.tiles.map((tile) => (this.imageOf(tile) ? tile : { ...tile, ...cell }));
    this.reach = unionOf([cell, ...this.tiles].map(boxOfPixels));
    this.summaries = this.summarise();
  }

  art(tile: number): TileArt | undefined {
    return this.tiles[tile];
  }

  /** The tile that an animated one shows at the validity's time. */
  frameOf(tile: number, validity: Validity): number {
    const frames = this.tiles[tile]?.frames;
    if (!frames) return tile;
    const loopMs = frames.reduce((sum, { durationMs }) => sum + durationMs, 0);
    let intoMs = ((validity.t % loopMs) + loopMs) % loopMs;
    for (const frame of frames) {
      if (intoMs < frame.durationMs) {
        validity.changesAt(validity.t - intoMs);
        validity.changesAt(validity.t - intoMs + frame.durationMs);
        return frame.tile;
      }
      intoMs -= frame.durationMs;
    }
    return tile;
  }

  sprite(tile: number, tint?: string): Sprite {
    const sprites = this.sprites.get(tint) ?? [];
    this.sprites.set(tint, sprites);
    if (!sprites[tile]) {
      const art = this.tiles[tile];
      const { cut, flips = 0 } = art;
      const sides = cut && this.imageOf(art) ? [cut.width, cut.height] : undefined;
      const plain = [PLAIN_TILE_PX, (PLAIN_TILE_PX * art.height) / art.width];
      const [width, height] = ((flips & 1 ? sides?.reverse() : sides) ?? plain).map((side) =>
        Math.min(side, MAX_SPRITE_PX),
      );
      const bitmap = paintBitmap(width, height, (surface) =>
        this.paint(surface, tile, surface.canvas.width, surface.canvas.height),
      );
      sprites[tile] = new Sprite(tinted(bitmap, tint));
    }
    return sprites[tile];
  }

  private imageOf({ image }: TileArt): ImageBitmap | undefined {
    return image === undefined ? undefined : this.images[image];
  }

  private paint(surface: Surface2D, tile: number, width: number, height: number): void {
    const art = this.tiles[tile];
    const { cut, flips = 0 } = art;
    const image = this.imageOf(art);
    surface.save();
    surface.transform(width, 0, 0, height, width / 2, height / 2);
    if (image && cut) {
      surface.scale(flips & 4 ? -1 : 1, flips & 2 ? -1 : 1);
      if (flips & 1) surface.transform(0, 1, 1, 0, 0, 0);
      surface.drawImage(image, cut.x, cut.y, cut.width, cut.height, -0.5, -0.5, 1, 1);
    } else paintPlainTile(surface, this.terrain.projection, art.color, `${art.image} ${art.cut?.x} ${art.cut?.y}`);
    surface.restore();
  }

  /** Every tile is drawn small on one sheet, which is read once. */
  private summarise(): TileSummary[] {
    const { tileWidth, tileHeight, shape } = this.terrain.projection;
    const cellArea = tileWidth * tileHeight * (shape === 'square' ? 1 : 0.5);
    const across = Math.min(PROBES_ACROSS, this.tiles.length);
    const sheet = makeSurface(across * PROBE_PX, Math.ceil(this.tiles.length / PROBES_ACROSS) * PROBE_PX);
    const cornerOf = (tile: number): number[] => [(tile % across) * PROBE_PX, Math.floor(tile / across) * PROBE_PX];
    for (const tile of this.tiles.keys()) {
      const [left, top] = cornerOf(tile);
      sheet.setTransform(1, 0, 0, 1, left, top);
      this.paint(sheet, tile, PROBE_PX, PROBE_PX);
    }
    const { data, width } = sheet.getImageData(0, 0, sheet.canvas.width, sheet.canvas.height);
    return this.tiles.map((art, tile) => {
      const [left, top] = cornerOf(tile);
      let [red, green, blue, weight, highest] = [0, 0, 0, 0, PROBE_PX];
      for (let pixel = 0; pixel < PROBE_PX ** 2; pixel++) {
        const y = Math.floor(pixel / PROBE_PX);
        const at = 4 * ((top + y) * width + left + (pixel % PROBE_PX));
        const alpha = data[at + 3] / 255;
        red += data[at] * alpha;
        green += data[at + 1] * alpha;
        blue += data[at + 2] * alpha;
        weight += alpha;
        if (alpha > 0.5) highest = Math.min(highest, y);
      }
      const cover = Math.min(1, (1.1 * weight * art.width * art.height) / PROBE_PX ** 2 / cellArea);
      const share = 1 / (weight || 1);
      const isTall = art.y + ((highest + 0.5) / PROBE_PX) * art.height < -0.8 * tileHeight;
      return { color: [red * share, green * share, blue * share, cover], isTall };
    });
  }
}

/** In a square of side 1 round the origin. Without a colour it is a placeholder: hatched, in a hue of its own. */
function paintPlainTile(surface: Surface2D, { shape }: Projection, color: string | undefined, name: string): void {
  if (shape !== 'square') surface.transform(0.5, 0.5, -0.5, 0.5, 0, 0);
  surface.fillStyle = `hsl(${hueOfName(name)} 14% 52%)`;
  if (color) surface.fillStyle = color;
  surface.fillRect(-0.505, -0.505, 1.01, 1.01);
  surface.strokeStyle = color ? 'rgb(0 0 0 / 9%)' : 'rgb(255 0 255 / 45%)';
  surface.lineWidth = 0.03;
  surface.strokeRect(-0.485, -0.485, 0.97, 0.97);
  if (!color) surface.stroke(new Path2D('M-.5 -.5L.5 .5M.5 -.5L-.5 .5'));
}
