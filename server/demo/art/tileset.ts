import { type Picture, sheetOf } from './picture';

const COLUMNS = 16;

/** A Tiled tileset that draws each of its tiles when it is first asked for. */
export class Tileset {
  private readonly pictures: Picture[] = [];
  private readonly gids = new Map<string, number>();
  private readonly details: object[] = [];

  /** `drawn` holds pictures by key, and may be shared with the tilesets of other maps. */
  constructor(
    readonly name: string,
    private readonly firstGid: number,
    private readonly drawn: Map<string, Picture>,
    private readonly offset = { x: 0, y: 0 },
  ) {}

  get isEmpty(): boolean {
    return this.pictures.length === 0;
  }

  /** A tile's id in the map, or 0 for one that would show nothing. `describe` gives its properties or animation. */
  gid(key: string, draw: () => Picture, describe?: () => object): number {
    let gid = this.gids.get(key);
    if (gid !== undefined) return gid;
    const picture = this.drawn.get(key) ?? draw();
    this.drawn.set(key, picture);
    gid = picture.isBlank && !describe ? 0 : this.firstGid + this.pictures.push(picture) - 1;
    this.gids.set(key, gid);
    if (describe) this.details.push({ id: gid - this.firstGid, ...describe() });
    return gid;
  }

  animation(key: string, frames: (() => Picture)[], frameMs: number): number {
    const frameGid = (draw: () => Picture, frame: number): number =>
      this.gid(`${key} frame ${frame}`, draw, () => ({}));
    return this.gid(key, frames[0], () => ({
      animation: frames.map((draw, frame) => ({ tileid: frameGid(draw, frame) - this.firstGid, duration: frameMs })),
    }));
  }

  /** Its entry in the map's JSON, and the image that the entry names. */
  finish(): { entry: object; image: string; png: Uint8Array } {
    const sheet = sheetOf(this.pictures, COLUMNS);
    const image = `${this.name}.png`;
    const entry = {
      firstgid: this.firstGid,
      name: this.name,
      image,
      imagewidth: sheet.width,
      imageheight: sheet.height,
      tilewidth: this.pictures[0].width,
      tileheight: this.pictures[0].height,
      tileoffset: this.offset,
      columns: COLUMNS,
      tilecount: this.pictures.length,
      margin: 0,
      spacing: 0,
      tiles: this.details,
    };
    return { entry, image, png: sheet.toPng() };
  }
}
