import { unzipSync } from 'node:zlib';
import { Decompress, decompress } from 'fzstd';
import { messageOf, UserError } from '../../../model/errors';
import { refusal } from '../files';
import type { TiledChunk, TiledLayer } from './schema';

const GID_BYTES = 4;
const MAX_GID = 0xffffffff;
const ZSTD_MAGIC = 0xfd2fb528;
const MAX_ZSTD_WINDOW_LOG = 23;

function wrongCount({ width, height }: TiledChunk, found: number | string): UserError {
  return refusal(`expected ${width * height} tiles (${width}×${height}), found ${found}`);
}

/** A chunk's global tile ids, row by row. Nothing is inflated past the size that the chunk states. */
export function decodeGids(chunk: TiledChunk, { encoding, compression }: TiledLayer): Uint32Array {
  const { data, width, height } = chunk;
  if (typeof data !== 'string') return gidsOfList(data, chunk);
  if (encoding === 'csv') return gidsOfCsv(data, chunk);
  if (encoding !== 'base64') throw refusal(`the encoding ${JSON.stringify(encoding)} is not one of Tiled's`);
  if (/[^\w+/=\s]/.test(data)) throw refusal('its data is not base64');
  const bytes = inflate(Buffer.from(data, 'base64'), compression, chunk);
  if (bytes.length !== width * height * GID_BYTES) throw wrongCount(chunk, bytes.length / GID_BYTES);
  const aligned = bytes.byteOffset % GID_BYTES === 0 ? bytes : new Uint8Array(bytes);
  return new Uint32Array(aligned.buffer, aligned.byteOffset, width * height);
}

function gidsOfList(list: unknown[], chunk: TiledChunk): Uint32Array {
  if (list.length !== chunk.width * chunk.height) throw wrongCount(chunk, list.length);
  const bad = list.findIndex((gid) => typeof gid !== 'number' || gid >>> 0 !== gid);
  if (bad >= 0) throw refusal(`tile ${bad + 1} is not a tile id`);
  return new Uint32Array(list as number[]);
}

/** By character, because splitting millions of cells into strings takes gigabytes. */
function gidsOfCsv(text: string, chunk: TiledChunk): Uint32Array {
  const gids = new Uint32Array(chunk.width * chunk.height);
  let count = 0;
  let gid = -1;
  for (let at = 0; at <= text.length; at++) {
    const code = at < text.length ? text.charCodeAt(at) : 0x2c;
    if (code >= 0x30 && code <= 0x39) gid = Math.max(gid, 0) * 10 + code - 0x30;
    else if ((code !== 0x2c && code > 0x20) || gid > MAX_GID) throw refusal(`tile ${count + 1} is not a tile id`);
    else if (gid >= 0) {
      gids[count++] = gid;
      gid = -1;
    }
  }
  if (count !== gids.length) throw wrongCount(chunk, count);
  return gids;
}

function inflate(bytes: Buffer, compression: string, chunk: TiledChunk): Uint8Array {
  const expectedBytes = chunk.width * chunk.height * GID_BYTES;
  try {
    if (compression === '') return bytes;
    if (compression === 'zstd') return inflateZstd(bytes, chunk);
    if (compression === 'gzip' || compression === 'zlib') {
      return unzipSync(bytes, { maxOutputLength: Math.max(1, expectedBytes) });
    }
  } catch (error) {
    if (error instanceof UserError) throw error;
    if ((error as NodeJS.ErrnoException).code === 'ERR_BUFFER_TOO_LARGE') throw wrongCount(chunk, 'more');
    throw refusal(`its ${compression} data is damaged (${messageOf(error)})`);
  }
  throw refusal(`the compression ${JSON.stringify(compression)} is not one of Tiled's`);
}

/** The decoder allocates whatever a frame's header asks for, so the header is read here first (RFC 8878). */
function inflateZstd(bytes: Buffer, chunk: TiledChunk): Uint8Array {
  const expectedBytes = chunk.width * chunk.height * GID_BYTES;
  if (bytes.readUInt32LE(0) !== ZSTD_MAGIC) throw new Error('it is not a zstd frame');
  const descriptor = bytes.readUInt8(4);
  const hasWindow = (descriptor & 0x20) === 0;
  const sizeAt = 5 + Number(hasWindow) + [0, 1, 2, 4][descriptor & 3];
  const sizeBytes = [Number(!hasWindow), 2, 4, 8][descriptor >> 6];
  const frame = bytes.subarray(0, endOfZstdBlocks(bytes, sizeAt + sizeBytes, chunk) + (descriptor & 4));
  if (frame.length < bytes.length) throw wrongCount(chunk, 'more');
  if (sizeBytes > 0) {
    const size = bytes.readUIntLE(sizeAt, Math.min(sizeBytes, 6)) + (sizeBytes === 2 ? 256 : 0);
    if (size !== expectedBytes) throw wrongCount(chunk, size / GID_BYTES);
    return decompress(frame);
  }
  if (10 + (bytes[5] >> 3) > MAX_ZSTD_WINDOW_LOG) throw new Error('its window is over 8 MiB');
  const pieces: Uint8Array[] = [];
  let byteCount = 0;
  new Decompress((piece) => {
    byteCount += piece.length;
    if (byteCount > expectedBytes) throw wrongCount(chunk, 'more');
    pieces.push(piece);
  }).push(frame, true);
  return Buffer.concat(pieces);
}

function endOfZstdBlocks(bytes: Buffer, start: number, chunk: TiledChunk): number {
  let plainBytes = 0;
  for (let at = start; ; ) {
    const header = bytes.readUIntLE(at, 3);
    const [isLast, type, size] = [header & 1, (header >> 1) & 3, header >> 3];
    // Raw and run-length blocks state their plain size, and a compressed one holds something.
    plainBytes += type < 2 ? size : 1;
    if (plainBytes > chunk.width * chunk.height * GID_BYTES) throw wrongCount(chunk, 'more');
    at += 3 + (type === 1 ? 1 : size);
    if (isLast) return at;
  }
}
