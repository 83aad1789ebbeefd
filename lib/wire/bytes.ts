const textEncoder = new TextEncoder();
const textDecoder = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

/** A varint of 53 bits takes eight bytes. */
export const MAX_VARINT_BYTES = 8;

/** Bytes that do not follow the compact encoding. */
export class WireError extends Error {
  override readonly name = 'WireError';
}

export class ByteWriter {
  length = 0;
  private bytes: Uint8Array<ArrayBuffer>;
  private view: DataView;

  constructor(capacity = 4096) {
    this.bytes = new Uint8Array(capacity);
    this.view = new DataView(this.bytes.buffer);
  }

  /** `byte`, `varint`, `signed` and `double` rely on this having made room for them. */
  reserve(byteCount: number): void {
    if (this.length + byteCount <= this.bytes.length) return;
    const grown = new Uint8Array(Math.max(this.length + byteCount, this.bytes.length * 2));
    grown.set(this.bytes);
    this.bytes = grown;
    this.view = new DataView(grown.buffer);
  }

  byte(value: number): void {
    this.bytes[this.length++] = value;
  }

  /** Seven bits a byte, lowest first. Arithmetic, because bit operators stop at 32 bits. */
  varint(value: number): void {
    const { bytes } = this;
    let at = this.length;
    let rest = value;
    while (rest > 0x7fffffff) {
      const high = Math.floor(rest / 128);
      bytes[at++] = (rest - high * 128) | 0x80;
      rest = high;
    }
    let small = rest | 0;
    while (small > 0x7f) {
      bytes[at++] = small | 0x80;
      small >>>= 7;
    }
    bytes[at++] = small;
    this.length = at;
  }

  /** Zigzag: 0, -1, 1, -2 become 0, 1, 2, 3. */
  signed(value: number): void {
    this.varint(value < 0 ? -2 * value - 1 : 2 * value);
  }

  /** Writes the first `count` of `values` as `signed` does. Those of one byte skip the general path. */
  signedRun(values: Float64Array, count: number): void {
    const { bytes } = this;
    let at = this.length;
    for (let index = 0; index < count; index++) {
      const value = values[index];
      if (value >= -64 && value < 64) bytes[at++] = (value << 1) ^ (value >> 31);
      else {
        this.length = at;
        this.signed(value);
        at = this.length;
      }
    }
    this.length = at;
  }

  double(value: number): void {
    this.view.setFloat64(this.length, value, true);
    this.length += 8;
  }

  /** A length, then the bytes. */
  block(bytes: Uint8Array): void {
    this.reserve(MAX_VARINT_BYTES + bytes.length);
    this.varint(bytes.length);
    this.bytes.set(bytes, this.length);
    this.length += bytes.length;
  }

  text(value: string): void {
    if (!this.ascii(value)) this.block(textEncoder.encode(value));
  }

  /** A view of what was written, valid until the next write. */
  written(): Uint8Array<ArrayBuffer> {
    return this.bytes.subarray(0, this.length);
  }

  /** Most texts are short and ASCII, where a loop beats the call into the encoder. */
  private ascii(value: string): boolean {
    const start = this.length;
    this.reserve(MAX_VARINT_BYTES + value.length);
    this.varint(value.length);
    for (let index = 0; index < value.length; index++) {
      const code = value.charCodeAt(index);
      if (code > 0x7f) {
        this.length = start;
        return false;
      }
      this.bytes[this.length++] = code;
    }
    return true;
  }
}

const doubleBytes = new Uint8Array(8);
const doubleView = new DataView(doubleBytes.buffer);

/** Names that were read lately, by a hash of their bytes. */
const knownNames = new Array<string>(2 ** 16).fill('');
const MAX_KNOWN_NAME_BYTES = 64;

export class ByteReader {
  private offset = 0;

  constructor(private readonly bytes: Uint8Array) {}

  get remaining(): number {
    return this.bytes.length - this.offset;
  }

  byte(): number {
    if (this.offset >= this.bytes.length) throw this.truncated(1);
    return this.bytes[this.offset++];
  }

  /** Nearly all numbers take one byte, and this stays small enough to be inlined. */
  varint(): number {
    const { bytes, offset } = this;
    if (offset >= bytes.length || bytes[offset] >= 0x80) return this.longVarint();
    this.offset = offset + 1;
    return bytes[offset];
  }

  signed(): number {
    const zigzag = this.varint();
    // The lowest bit survives the conversion to 32 bits.
    return zigzag & 1 ? -(zigzag + 1) / 2 : zigzag / 2;
  }

  /** Reads `count` signed numbers into `target`. Those of one or two bytes skip the general path. */
  signedRun(target: Float64Array, count: number): void {
    const { bytes } = this;
    const { length } = bytes;
    let { offset } = this;
    for (let index = 0; index < count; index++) {
      let zigzag = offset < length ? bytes[offset] : 0x80;
      if (zigzag < 0x80) offset++;
      else if (offset + 1 < length && bytes[offset + 1] < 0x80) {
        zigzag = (zigzag & 0x7f) | (bytes[offset + 1] << 7);
        offset += 2;
      } else {
        this.offset = offset;
        target[index] = this.signed();
        offset = this.offset;
        continue;
      }
      target[index] = (zigzag >> 1) ^ -(zigzag & 1);
    }
    this.offset = offset;
  }

  double(): number {
    if (this.remaining < 8) throw this.truncated(8);
    for (let index = 0; index < 8; index++) doubleBytes[index] = this.bytes[this.offset++];
    return doubleView.getFloat64(0, true);
  }

  block(): Uint8Array {
    const length = this.varint();
    if (length > this.remaining) throw this.truncated(length);
    this.offset += length;
    return this.bytes.subarray(this.offset - length, this.offset);
  }

  text(): string {
    const bytes = this.block();
    try {
      return textDecoder.decode(bytes);
    } catch {
      throw new WireError(`the text that ends at byte ${this.offset} is not UTF-8`);
    }
  }

  /**
   * As `text`, for one that comes again and again. Giving the same string each time spares the decoder, and every
   * map that it is looked up in finds its hash ready.
   */
  name(): string {
    const { bytes, offset } = this;
    const length = this.varint();
    const start = this.offset;
    this.offset = offset;
    if (length > MAX_KNOWN_NAME_BYTES || start + length > bytes.length) return this.text();
    let hash = 0;
    for (let index = 0; index < length; index++) hash = Math.imul(hash ^ bytes[start + index], 0x9e3779b1);
    const slot = hash >>> 16;
    const known = knownNames[slot];
    let isSame = known.length === length;
    for (let index = 0; isSame && index < length; index++) {
      isSame = bytes[start + index] < 0x80 && bytes[start + index] === known.charCodeAt(index);
    }
    if (isSame) this.offset = start + length;
    else knownNames[slot] = this.text();
    return knownNames[slot];
  }

  private longVarint(): number {
    const { bytes } = this;
    let { offset } = this;
    let value = 0;
    for (let scale = 1; scale < 2 ** 56; scale *= 128) {
      if (offset >= bytes.length) throw this.truncated(offset - this.offset + 1);
      const byte = bytes[offset++];
      value += (byte & 0x7f) * scale;
      if (byte >= 0x80) continue;
      this.offset = offset;
      return value;
    }
    throw new WireError(`a number at byte ${this.offset} is longer than ${MAX_VARINT_BYTES} bytes`);
  }

  private truncated(expected: number): WireError {
    return new WireError(`truncated at byte ${this.offset}: expected ${expected} more, found ${this.remaining}`);
  }
}
