import { crc32, deflateSync } from 'node:zlib';

function chunk(type, data) {
  const body = Buffer.concat([Buffer.from(type), data]);
  const framed = Buffer.alloc(body.length + 8);
  framed.writeUInt32BE(data.length);
  body.copy(framed, 4);
  framed.writeUInt32BE(crc32(body), body.length + 4);
  return framed;
}

/** `colorAt(x, y)` gives `[red, green, blue, alpha?]`, or nothing for a clear pixel. */
export function pngOf(width, height, colorAt = (_x, _y) => [90, 140, 80]) {
  const lines = Buffer.alloc(height * (1 + 4 * width));
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      const color = colorAt(x, y);
      if (color) lines.set([...color, 255].slice(0, 4), y * (1 + 4 * width) + 1 + 4 * x);
    }
  }
  const header = Buffer.from([0, 0, 0, 0, 0, 0, 0, 0, 8, 6, 0, 0, 0]);
  header.writeUInt32BE(width);
  header.writeUInt32BE(height, 4);
  const chunks = [chunk('IHDR', header), chunk('IDAT', deflateSync(lines)), chunk('IEND', Buffer.alloc(0))];
  return Buffer.concat([Buffer.from('\x89PNG\r\n\x1a\n', 'latin1'), ...chunks]);
}

/** A row of 64×32 diamonds, one of each colour. */
export function diamondsOf(colors) {
  return pngOf(64 * colors.length, 32, (x, y) =>
    Math.abs((x % 64) - 31.5) / 32 + Math.abs(y - 15.5) / 16 <= 1 ? colors[x >> 6] : undefined,
  );
}
