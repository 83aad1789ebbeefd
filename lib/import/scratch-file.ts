import { randomUUID } from 'node:crypto';
import { closeSync, openSync, readSync, unlinkSync, writeSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { messageOf, UserError } from '../model/errors';

/** Below this nothing touches the disk. */
const MAX_HELD_BYTES = 2 * 1024 * 1024;

/** Bytes that may not fit in memory. The file has no name, so it vanishes however the process ends. */
export class ScratchFile {
  length = 0;
  private held = Buffer.alloc(0);
  private descriptor: number | undefined;

  append(bytes: Uint8Array): void {
    const end = this.length + bytes.length;
    if (this.descriptor === undefined && end <= MAX_HELD_BYTES) {
      if (end > this.held.length) this.held = Buffer.concat([this.held], Math.min(end * 2, MAX_HELD_BYTES));
      this.held.set(bytes, this.length);
    } else {
      this.write(bytes);
    }
    this.length = end;
  }

  /** Fewer bytes come back where the file ends sooner. */
  read(position: number, byteCount: number): Buffer {
    const bytes = Buffer.alloc(Math.max(0, Math.min(byteCount, this.length - position)));
    if (bytes.length === 0) return bytes;
    if (this.descriptor === undefined) this.held.copy(bytes, 0, position);
    else readSync(this.descriptor, bytes, 0, bytes.length, position);
    return bytes;
  }

  close(): void {
    if (this.descriptor !== undefined) closeSync(this.descriptor);
    this.descriptor = undefined;
    this.length = 0;
  }

  private write(bytes: Uint8Array): void {
    try {
      let rest = bytes;
      if (this.descriptor === undefined) {
        const path = join(tmpdir(), `isotrace-${randomUUID()}`);
        this.descriptor = openSync(path, 'wx+', 0o600);
        unlinkSync(path);
        rest = Buffer.concat([this.held.subarray(0, this.length), bytes]);
        this.held = Buffer.alloc(0);
      }
      while (rest.length > 0) rest = rest.subarray(writeSync(this.descriptor, rest));
    } catch (error) {
      const advice = 'Make room there, or set TMPDIR to another folder.';
      throw new UserError(
        'unavailable',
        `cannot write a temporary file in ${tmpdir()} (${messageOf(error)}). ${advice}`,
      );
    }
  }
}
