import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const folders: string[] = [];
process.on('exit', () => {
  for (const folder of folders) rmSync(folder, { recursive: true, force: true });
});

/** A new empty folder, removed when the run ends. */
export function temporaryFolder() {
  const folder = mkdtempSync(join(process.env.ISOTRACE_TEST_ROOT ?? tmpdir(), 'isotrace-'));
  folders.push(folder);
  return folder;
}
