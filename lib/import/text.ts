/** Bytes to text, in whichever encoding the file was saved. */
import { isAscii, isUtf8 } from 'node:buffer';
import { UserError } from '../model/errors';
import { type Pieces, peekBytes, startsWith } from './bytes';

export interface TextOptions {
  /** Any label of the WHATWG Encoding Standard. Without it the encoding is detected. */
  encoding?: string;
  /** Hears of each assumption that was made, so that none is silent. */
  onNote?: (note: string) => void;
}

/** Stands for bytes that are not text. No decoder gives a lone surrogate, so it cannot be the file's own. */
const DAMAGE = '\uDFFF';
const SNIFF_BYTES = 512;
const LINE_FEED = 0x0a;
/** In every multi-byte encoding but UTF-16, a byte below this is a character of its own. */
const FIRST_TRAIL_BYTE = 0x30;

export function isDamaged(text: string): boolean {
  return text.includes(DAMAGE) && /\p{Surrogate}/u.test(text);
}

function canonicalEncoding(label: string): string {
  try {
    return new TextDecoder(label.replace(/^cp936$/i, 'gbk')).encoding;
  } catch {
    throw new UserError('bad-input', `"${label}" is not a known encoding. Try utf-8, utf-16le, gbk or windows-1252.`);
  }
}

/** What a byte order mark says, or the zero bytes of UTF-16, and otherwise the label. */
export function declaredEncoding(head: Uint8Array, label?: string): string | undefined {
  if (startsWith(head, [0xef, 0xbb, 0xbf])) return 'utf-8';
  if (startsWith(head, [0xff, 0xfe])) return 'utf-16le';
  if (startsWith(head, [0xfe, 0xff])) return 'utf-16be';
  if (label !== undefined) return canonicalEncoding(label);
  const start = head.subarray(0, SNIFF_BYTES);
  const zeros = [0, 0];
  for (const [at, byte] of start.entries()) if (byte === 0) zeros[at % 2]++;
  if (Math.max(...zeros) < start.length / 4 + Math.min(...zeros) * 2 || start.length < 2) return undefined;
  return zeros[1] > zeros[0] ? 'utf-16le' : 'utf-16be';
}

/** Chinese takes pairs of high bytes, where Western text has single ones among ASCII letters. */
function guessEncoding(bytes: Buffer): string {
  if (isUtf8(bytes)) return 'utf-8';
  const foreign = bytes.toString('latin1').match(/[^\n]+/g) ?? [];
  const lines = foreign.map((line) => Buffer.from(line, 'latin1')).filter((line) => !isAscii(line));
  if (lines.filter((line) => isUtf8(line)).length * 2 >= lines.length) return 'utf-8';
  const runs = bytes.toString('latin1').match(/[\x80-\xff]+/g) ?? [];
  const isMostlyPairs = runs.filter((run) => run.length > 1).length * 2 > runs.length;
  return isMostlyPairs ? 'gbk' : 'windows-1252';
}

/** Node 20 decodes windows-1252 as Latin-1, which has control codes where these belong. */
const WINDOWS_1252_FROM_0X80 = '€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ';

/** Decodes runs of whole characters. Until a byte past ASCII comes, the encoding is left open. */
export class TextReader {
  constructor(
    public encoding: string | undefined,
    private readonly onNote?: (note: string) => void,
  ) {}

  decode(bytes: Buffer): string {
    if (this.encoding === undefined) {
      if (isAscii(bytes)) return bytes.toString('latin1');
      this.encoding = guessEncoding(bytes);
      if (this.encoding !== 'utf-8') {
        this.onNote?.(`The text is not UTF-8, and was read as ${this.encoding}. If names look wrong, give --encoding.`);
      }
    }
    if (this.encoding === 'utf-8') return decodeUtf8(bytes);
    if (this.encoding === 'windows-1252') {
      return bytes
        .toString('latin1')
        .replace(/[\x80-\x9f]/g, (code) => WINDOWS_1252_FROM_0X80[code.charCodeAt(0) - 0x80]);
    }
    const label = this.encoding === 'gbk' ? 'gb18030' : this.encoding;
    const text = new TextDecoder(label, { ignoreBOM: true }).decode(bytes);
    return text.replaceAll('\uFFFD', DAMAGE);
  }

  /** How many of the bytes can be decoded now without cutting a character in two. */
  wholeLength(bytes: Buffer): number {
    if (this.encoding?.startsWith('utf-16')) {
      const even = bytes.length & ~1;
      const highByte = bytes[even - (this.encoding === 'utf-16le' ? 1 : 2)];
      return (highByte & 0xfc) === 0xd8 ? even - 2 : even;
    }
    const afterLine = bytes.lastIndexOf(LINE_FEED) + 1;
    if (afterLine > 0) return afterLine;
    if (isAscii(bytes)) return bytes.length;
    const afterAscii = bytes.findLastIndex((byte) => byte < FIRST_TRAIL_BYTE) + 1;
    if (afterAscii > 0 || bytes.length < SNIFF_BYTES) return afterAscii;
    const lastStart = bytes.findLastIndex((byte) => (byte & 0xc0) !== 0x80);
    return lastStart > 0 ? lastStart : bytes.length;
  }
}

function decodeUtf8(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  let text = '';
  for (let start = 0; start < bytes.length; ) {
    const line = bytes.subarray(start, bytes.indexOf(LINE_FEED, start) + 1 || bytes.length);
    text += isUtf8(line) ? line.toString() : line.toString().replaceAll('\uFFFD', DAMAGE);
    start += line.length;
  }
  return text;
}

export async function* textOf(pieces: Pieces<Uint8Array>, options: TextOptions): Pieces<string> {
  const { head, all } = await peekBytes(pieces, SNIFF_BYTES);
  const reader = new TextReader(declaredEncoding(head, options.encoding), options.onNote);
  let rest: Buffer = Buffer.alloc(0);
  for await (const piece of all) {
    const bytes = Buffer.concat([rest, piece]);
    const length = reader.wholeLength(bytes);
    rest = bytes.subarray(length);
    if (length > 0) yield reader.decode(bytes.subarray(0, length));
  }
  if (rest.length > 0) yield reader.decode(rest);
}
