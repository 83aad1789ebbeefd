import { encode } from 'fast-png';
import type { Color } from './color';

/** The map is a backdrop, and the strong colours belong to what is drawn over it. */
const SATURATION = 0.84;

/** RGBA pixels, with straight alpha. */
export class Picture {
  readonly pixels: Uint8ClampedArray;

  constructor(
    readonly width: number,
    readonly height: number,
  ) {
    this.pixels = new Uint8ClampedArray(width * height * 4);
  }

  get isBlank(): boolean {
    return this.pixels.every((byte) => byte === 0);
  }

  set(x: number, y: number, color: Color, alpha: number): void {
    if (alpha < 1 / 255) return;
    const at = (y * this.width + x) * 4;
    const grey = (0.3 * color[0] + 0.59 * color[1] + 0.11 * color[2]) * (1 - SATURATION);
    this.pixels[at] = grey + color[0] * SATURATION;
    this.pixels[at + 1] = grey + color[1] * SATURATION;
    this.pixels[at + 2] = grey + color[2] * SATURATION;
    this.pixels[at + 3] = alpha * 255;
  }

  paste(source: Picture, left: number, top: number): void {
    const rowBytes = source.width * 4;
    for (let y = 0; y < source.height; y++) {
      this.pixels.set(source.pixels.subarray(y * rowBytes, (y + 1) * rowBytes), ((top + y) * this.width + left) * 4);
    }
  }

  /** The rows from `top` up to `bottom`. */
  slice(top: number, bottom: number): Picture {
    const slice = new Picture(this.width, bottom - top);
    slice.pixels.set(this.pixels.subarray(top * this.width * 4, bottom * this.width * 4));
    return slice;
  }

  toPng(): Uint8Array {
    return encode({ width: this.width, height: this.height, data: this.pixels }, { zlib: { level: 1 } });
  }
}

/** Pictures of one size, in rows of `columns`. */
export function sheetOf(pictures: readonly Picture[], columns = pictures.length): Picture {
  const [{ width, height }] = pictures;
  const sheet = new Picture(width * columns, height * Math.ceil(pictures.length / columns));
  for (const [index, picture] of pictures.entries()) {
    sheet.paste(picture, (index % columns) * width, Math.floor(index / columns) * height);
  }
  return sheet;
}
