/** Streams single entries of a zip archive, in any order. fflate needs it all in memory, or reads front to back. */
import { Readable } from 'node:stream';
import { crc32, createInflateRaw } from 'node:zlib';
import { messageOf, UserError } from '../model/errors';
import type { Pieces } from './bytes';
import type { ScratchFile } from './scratch-file';

export const ZIP_MAGIC = [0x50, 0x4b, 0x03, 0x04];

const END_MARK = Buffer.from([0x50, 0x4b, 0x05, 0x06]);
const END_BYTES = 22;
const ENTRY_BYTES = 46;
const LOCAL_BYTES = 30;
const MAX_DIRECTORY_BYTES = 4 * 1024 * 1024;
const PIECE_BYTES = 64 * 1024;
const IN_ZIP64_FIELD = 0xffffffff;
const STORED = 0;

interface Entry {
  method: number;
  checksum: number;
  packedBytes: number;
  offset: number;
}

export function damagedWorkbook(reason: string): UserError {
  return new UserError('bad-input', `the workbook is cut short or damaged (${reason})`);
}

export class Zip {
  private readonly entries = new Map<string, Entry>();

  constructor(private readonly file: ScratchFile) {
    const tail = file.read(Math.max(0, file.length - END_BYTES - 0xffff), END_BYTES + 0xffff);
    const end = tail.lastIndexOf(END_MARK);
    try {
      const directoryBytes = Math.min(tail.readUInt32LE(end + 12), MAX_DIRECTORY_BYTES);
      const directory = file.read(tail.readUInt32LE(end + 16), directoryBytes);
      if (end < 0) throw new RangeError();
      for (let at = 0; at < directory.length; ) at = this.readEntry(directory, at);
    } catch {
      throw damagedWorkbook('its list of contents is missing');
    }
  }

  has(name: string): boolean {
    return this.entries.has(name.toLowerCase());
  }

  async *read(name: string): Pieces<Uint8Array> {
    const { file } = this;
    const entry = this.entries.get(name.toLowerCase());
    const local = entry && file.read(entry.offset, LOCAL_BYTES);
    if (!entry || local?.length !== LOCAL_BYTES) throw damagedWorkbook(`${name} is missing`);
    const start = entry.offset + LOCAL_BYTES + local.readUInt16LE(26) + local.readUInt16LE(28);
    const end = Math.min(start + entry.packedBytes, file.length);
    function* packed(): Generator<Uint8Array> {
      for (let at = start; at < end; at += PIECE_BYTES) yield file.read(at, Math.min(PIECE_BYTES, end - at));
    }
    const pieces =
      entry.method === STORED ? packed() : Readable.from(packed()).pipe(createInflateRaw({ chunkSize: PIECE_BYTES }));
    let checksum = 0;
    try {
      for await (const piece of pieces) {
        checksum = crc32(piece, checksum);
        yield piece;
      }
    } catch (error) {
      throw damagedWorkbook(messageOf(error));
    }
    if (checksum !== entry.checksum) throw damagedWorkbook(`the checksum of ${name} is wrong`);
  }

  /** Gives the place of the next. */
  private readEntry(directory: Buffer, at: number): number {
    const nameEnd = at + ENTRY_BYTES + directory.readUInt16LE(at + 28);
    const extraEnd = nameEnd + directory.readUInt16LE(at + 30);
    let wide = nameEnd;
    while (wide + 4 <= extraEnd && directory.readUInt16LE(wide) !== 1) wide += 4 + directory.readUInt16LE(wide + 2);
    const [, packedBytes, offset] = [24, 20, 42].map((field) => {
      const value = directory.readUInt32LE(at + field);
      if (value !== IN_ZIP64_FIELD) return value;
      wide += 8;
      return Number(directory.readBigUInt64LE(wide - 4));
    });
    const name = directory.toString('utf8', at + ENTRY_BYTES, nameEnd).replaceAll('\\', '/');
    const [method, checksum] = [directory.readUInt16LE(at + 10), directory.readUInt32LE(at + 16)];
    this.entries.set(name.toLowerCase(), { method, checksum, packedBytes, offset });
    return extraEnd + directory.readUInt16LE(at + 32);
  }
}
