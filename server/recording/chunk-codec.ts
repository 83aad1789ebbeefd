import { crc32, deflateRawSync, inflateRawSync } from 'node:zlib';
import type { Rows } from '@/lib/wire/rows';
import { decodeSegment, encodeSegment } from '@/lib/wire/segment';

const Encoding = { Segment: 1, DeflatedSegment: 2 } as const;

/** A CRC-32 of all that follows, then the encoding. */
const HEADER_BYTES = 5;
const CHECKSUM_BYTES = 4;

/** Below this, deflate costs more time than it saves space. */
const MIN_DEFLATED_BYTES = 200;

export function encodeChunk(rows: Rows): Uint8Array {
  const segment = encodeSegment(rows);
  const isDeflated = segment.length >= MIN_DEFLATED_BYTES;
  const payload = isDeflated ? deflateRawSync(segment, { level: 3 }) : segment;
  const body = Buffer.allocUnsafe(HEADER_BYTES + payload.length);
  body[CHECKSUM_BYTES] = isDeflated ? Encoding.DeflatedSegment : Encoding.Segment;
  body.set(payload, HEADER_BYTES);
  body.writeUInt32LE(crc32(body.subarray(CHECKSUM_BYTES)));
  return body;
}

/** Says what is wrong with a stored chunk or keyframe, or gives `undefined` when it is sound. */
export function findChunkDamage(body: Uint8Array): string | undefined {
  if (body.length <= HEADER_BYTES) return `expected over ${HEADER_BYTES} bytes, found ${body.length}`;
  const expected = new DataView(body.buffer, body.byteOffset).getUint32(0, true);
  const found = crc32(body.subarray(CHECKSUM_BYTES));
  if (found !== expected) return `expected checksum ${expected.toString(16)}, found ${found.toString(16)}`;
  const encoding = body[CHECKSUM_BYTES];
  return Object.values<number>(Encoding).includes(encoding) ? undefined : `unknown encoding ${encoding}`;
}

/** Appends the rows of a chunk in which `findChunkDamage` found nothing. */
export function decodeChunk(body: Uint8Array, rows?: Rows): Rows {
  const payload = body.subarray(HEADER_BYTES);
  return decodeSegment(body[CHECKSUM_BYTES] === Encoding.Segment ? payload : inflateRawSync(payload), rows);
}
