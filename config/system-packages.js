// Programs that the tests drive, and that npm cannot supply.
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { run } from './run.js';

function findOnPath(program) {
  const folders = (process.env.PATH ?? '').split(delimiter);
  return folders.map((folder) => join(folder, program)).find(existsSync);
}

/** The browser named by `CHROMIUM_PATH`, or else an installed Chromium or Chrome. */
export function findChromium() {
  return (
    process.env.CHROMIUM_PATH ??
    ['chromium', 'chromium-browser', 'google-chrome'].map(findOnPath).find(Boolean) ??
    ['/Applications/Google Chrome.app/Contents/MacOS/Google Chrome'].find(existsSync)
  );
}

/** Debian's package names, each with a way to tell that it is there. */
const TEST_TOOLS = {
  chromium: findChromium,
};

const REAL_SERVERS = {};

function install(packages) {
  const missing = Object.keys(packages).filter((name) => !packages[name]());
  if (missing.length === 0) return;
  if (!findOnPath('apt-get')) {
    console.error(`The tests need ${missing.join(', ')}. Install with your system's package manager, and run again.`);
    process.exit(1);
  }
  const asRoot = process.getuid?.() === 0 ? [] : ['sudo'];
  for (const step of [['update'], ['install', '-y', '--no-install-recommends', ...missing]]) {
    const [command, ...args] = [...asRoot, 'apt-get', ...step];
    run(command, args, { DEBIAN_FRONTEND: 'noninteractive' });
  }
}

export function installTestTools() {
  install(TEST_TOOLS);
}

export function installRealServers() {
  install(REAL_SERVERS);
}
