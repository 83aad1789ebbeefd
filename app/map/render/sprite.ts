import type { MapImage } from '@/lib/model/map-document';

export type Surface2D = OffscreenCanvasRenderingContext2D;
export type AnyContext = CanvasRenderingContext2D | Surface2D;

/** Kept off the GPU, so that the time spent on it can be measured and rationed. */
export function makeSurface(width: number, height: number): Surface2D {
  const canvas = new OffscreenCanvas(Math.max(1, Math.ceil(width)), Math.max(1, Math.ceil(height)));
  return canvas.getContext('2d', { willReadFrequently: true }) as Surface2D;
}

let easel: Surface2D | undefined;

/** All on one canvas, because a map has thousands of sprites and a canvas is slow to make. Not for nested use. */
export function paintBitmap(width: number, height: number, paint: (surface: Surface2D) => void): ImageBitmap {
  easel ??= makeSurface(1, 1);
  const surface = easel;
  surface.canvas.width = Math.max(1, Math.ceil(width));
  surface.canvas.height = Math.max(1, Math.ceil(height));
  paint(surface);
  return surface.canvas.transferToImageBitmap();
}

/** A picture and its halvings. Shrinking by more than half in one step would sparkle. */
export class Sprite {
  private readonly halvings: ImageBitmap[];
  private average: string | undefined;

  constructor(readonly bitmap: ImageBitmap) {
    this.halvings = [bitmap];
  }

  /** The smallest that is at least this wide. */
  at(widthPx: number): ImageBitmap {
    for (let level = 0; ; level++) {
      const bitmap = this.halvings[level];
      if (bitmap.width / 2 < widthPx - 0.01 || bitmap.width * bitmap.height === 1) return bitmap;
      this.halvings[level + 1] ??= paintBitmap(bitmap.width / 2, bitmap.height / 2, (surface) =>
        surface.drawImage(bitmap, 0, 0, surface.canvas.width, surface.canvas.height),
      );
    }
  }

  get color(): string {
    if (!this.average) {
      const surface = makeSurface(1, 1);
      surface.drawImage(this.at(0), 0, 0, 1, 1);
      this.average = `rgb(${surface.getImageData(0, 0, 1, 1).data.slice(0, 3).join(' ')})`;
    }
    return this.average;
  }
}

/** `undefined` for an image that the browser cannot decode, which then gets a placeholder. */
export async function decodeImage(blob: Blob, { colorKey }: MapImage): Promise<ImageBitmap | undefined> {
  const bitmap = await createImageBitmap(blob).catch(() => undefined);
  if (!bitmap || !colorKey) return bitmap;
  const [red, green, blue] = [1, 3, 5].map((at) => Number.parseInt(colorKey.slice(at, at + 2), 16));
  return paintBitmap(bitmap.width, bitmap.height, (surface) => {
    surface.drawImage(bitmap, 0, 0);
    const pixels = surface.getImageData(0, 0, bitmap.width, bitmap.height);
    const { data } = pixels;
    for (let at = 0; at < data.length; at += 4) {
      if (data[at] === red && data[at + 1] === green && data[at + 2] === blue) data[at + 3] = 0;
    }
    surface.putImageData(pixels, 0, 0);
  });
}

/** Multiplies by a `#rrggbb` or `#rrggbbaa`, as Tiled tints a layer. */
export function tinted(bitmap: ImageBitmap, tint: string | undefined): ImageBitmap {
  if (!tint) return bitmap;
  const factors = [1, 3, 5, 7].map((at) => Number.parseInt(tint.padEnd(9, 'f').slice(at, at + 2), 16) / 255);
  return paintBitmap(bitmap.width, bitmap.height, (surface) => {
    surface.drawImage(bitmap, 0, 0);
    const pixels = surface.getImageData(0, 0, bitmap.width, bitmap.height);
    for (let at = 0; at < pixels.data.length; at++) pixels.data[at] *= factors[at & 3];
    surface.putImageData(pixels, 0, 0);
  });
}
