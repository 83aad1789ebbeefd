import { Unzip, UnzipInflate, unzipSync } from 'fflate';
import { messageOf, UserError } from '../../model/errors';
import { MAX_FILES, MAX_IMPORT_BYTES } from '../limits';
import { refusal, tooLarge } from './files';

/** Deflate gains at most about 1,000 to 1, so this bounds what one step can produce. */
const STEP_BYTES = 8192;

/** A zip's files. Its directory refuses an honest bomb at once; counting what comes out stops one that lies. */
export function unzipFiles(zip: Uint8Array, maxBytes = MAX_IMPORT_BYTES): Map<string, Uint8Array> {
  try {
    const sizes = declaredSizes(zip, maxBytes);
    const files = new Map<string, Uint8Array>();
    const reader = new Unzip((entry) => {
      const size = sizes.get(entry.name);
      if (size === undefined || !sizes.delete(entry.name)) return;
      const bytes = new Uint8Array(size);
      let filled = 0;
      entry.ondata = (error, piece, isLast) => {
        if (error) throw error;
        filled += piece.length;
        if (filled > size || (isLast && filled < size)) throw new Error(`${entry.name} is not the size that it states`);
        bytes.set(piece, filled - piece.length);
        if (isLast) files.set(entry.name.replaceAll('\\', '/'), bytes);
      };
      entry.start();
    });
    reader.register(UnzipInflate);
    for (let at = 0; at < zip.length; at += STEP_BYTES) {
      reader.push(zip.subarray(at, at + STEP_BYTES), at + STEP_BYTES >= zip.length);
    }
    if (sizes.size > 0) throw new Error(`${[...sizes.keys()][0]} is listed but not there`);
    return files;
  } catch (error) {
    throw error instanceof UserError ? error : refusal(`the zip is damaged (${messageOf(error)})`);
  }
}

function declaredSizes(zip: Uint8Array, maxBytes: number): Map<string, number> {
  const sizes = new Map<string, number>();
  let [fileCount, byteCount] = [0, 0];
  unzipSync(zip, {
    filter({ name, originalSize }) {
      byteCount += originalSize;
      if (++fileCount > MAX_FILES) throw tooLarge('too many files', fileCount, MAX_FILES);
      if (byteCount > maxBytes) throw tooLarge('too many bytes when unzipped', byteCount, maxBytes);
      sizes.set(name, originalSize);
      return false;
    },
  });
  return sizes;
}
