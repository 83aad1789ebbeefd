import { posix } from 'node:path';
import { UserError } from '../../model/errors';

/** Where an import finds its files. Paths have forward slashes. */
export interface MapFiles {
  read(path: string): Uint8Array | undefined;
  /** The files among which objects' images are looked for. */
  list(): string[];
}

export function refusal(message: string): UserError {
  return new UserError('bad-input', message);
}

export function tooLarge(what: string, found: number, limit: number): UserError {
  const [foundText, limitText] = [found, limit].map((count) => count.toLocaleString('en-US'));
  return new UserError('too-large', `${what}: ${foundText}, and the limit is ${limitText}`);
}

/** Puts a file's name before whatever it is refused for. */
export async function inFile<Result>(path: string, read: () => Result | Promise<Result>): Promise<Result> {
  try {
    return await read();
  } catch (error) {
    throw error instanceof UserError ? new UserError(error.code, `${fileNameOf(path)}: ${error.message}`) : error;
  }
}

export function fileNameOf(path: string): string {
  return posix.basename(path);
}

/** Where a reference in a file points. */
export function pathFrom(referrer: string, reference: string): string {
  const path = reference.replaceAll('\\', '/');
  return /^(\/|[a-z]:\/)/i.test(path) ? path : posix.join(posix.dirname(referrer), path);
}

export function requireFile(files: MapFiles, path: string, role: string): Uint8Array {
  const bytes = files.read(path);
  if (!bytes) throw refusal(`the ${role} ${JSON.stringify(fileNameOf(path))} is missing`);
  return bytes;
}

function partsOf(path: string): string[] {
  return posix.normalize(path.replaceAll('\\', '/')).normalize('NFC').toLowerCase().split('/').reverse();
}

/**
 * An upload, which is all that it can read. People upload files without their folders, so a path that is not
 * there finds the file of that name whose folders match best, unless two match equally.
 */
export function filesInMemory(files: ReadonlyMap<string, Uint8Array>): MapFiles {
  const byName = new Map<string, string[]>();
  for (const path of files.keys()) {
    const [name] = partsOf(path);
    byName.set(name, [...(byName.get(name) ?? []), path]);
  }
  return {
    list: () => [...files.keys()],
    read(path) {
      if (files.has(path)) return files.get(path);
      const wanted = partsOf(path);
      const ranked = (byName.get(wanted[0]) ?? [])
        .map((found) => ({ found, shared: [...partsOf(found), null].findIndex((part, at) => part !== wanted[at]) }))
        .sort((one, other) => other.shared - one.shared);
      return ranked.length > 0 && ranked[0].shared !== ranked[1]?.shared ? files.get(ranked[0].found) : undefined;
    },
  };
}

/** What archivers and file managers leave behind. */
export function isLitter(path: string): boolean {
  return path.endsWith('/') || /(^|\/)(__MACOSX\/|\.[^./]|~\$)/.test(path);
}
