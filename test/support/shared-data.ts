import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';

const folder = resolve(process.env.ISOTRACE_REAL_DATA ?? '../shared/data');

export const hasRealData = existsSync(folder);

if (!hasRealData) {
  console.warn(`No real recordings in ${folder}, so their checks are skipped. Set ISOTRACE_REAL_DATA to their folder.`);
}

export function realDataPath(...parts) {
  return join(folder, ...parts);
}
