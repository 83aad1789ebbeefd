/** The kinds of image that a browser draws and that can hold no script. The name of a file is never trusted. */
export interface ImageHeader {
  contentType: string;
  width: number;
  height: number;
}

export const IMAGE_EXTENSION = /\.(png|jpe?g|gif|webp|bmp)$/i;

export function readImageHeader(bytes: Uint8Array): ImageHeader | undefined {
  try {
    const header = headerOf(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length));
    return header && header.width > 0 && header.height > 0 ? header : undefined;
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

function headerOf(bytes: Buffer): ImageHeader | undefined {
  const start = bytes.toString('latin1', 0, 16);
  const image = (type: string, width: number, height: number): ImageHeader => ({
    contentType: `image/${type}`,
    width,
    height,
  });
  if (start.startsWith('\x89PNG\r\n\x1a\n')) return image('png', bytes.readUInt32BE(16), bytes.readUInt32BE(20));
  if (/^GIF8[79]a/.test(start)) return image('gif', bytes.readUInt16LE(6), bytes.readUInt16LE(8));
  if (start.startsWith('BM') && [40, 52, 56, 108, 124].includes(bytes.readUInt32LE(14))) {
    return image('bmp', bytes.readInt32LE(18), Math.abs(bytes.readInt32LE(22)));
  }
  if (start.startsWith('\xff\xd8')) return image('jpeg', ...jpegSize(bytes));
  if (/^RIFF....WEBPVP8/s.test(start)) return image('webp', ...webpSize(bytes, start[15]));
  return undefined;
}

function jpegSize(bytes: Buffer): [width: number, height: number] {
  for (let at = 2; ; ) {
    const marker = bytes.readUInt8(at + 1);
    const isFrame = marker >= 0xc0 && marker <= 0xcf && ![0xc4, 0xc8, 0xcc].includes(marker);
    if (isFrame) return [bytes.readUInt16BE(at + 7), bytes.readUInt16BE(at + 5)];
    at += marker === 0xff ? 1 : 2 + bytes.readUInt16BE(at + 2);
  }
}

function webpSize(bytes: Buffer, variant: string): [width: number, height: number] {
  if (variant === 'X') return [bytes.readUIntLE(24, 3) + 1, bytes.readUIntLE(27, 3) + 1];
  if (variant !== 'L') return [bytes.readUInt16LE(26) & 0x3fff, bytes.readUInt16LE(28) & 0x3fff];
  const bits = bytes.readUInt32LE(21);
  return [(bits & 0x3fff) + 1, ((bits >>> 14) & 0x3fff) + 1];
}
