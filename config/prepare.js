// Does whatever set-up is still missing, so that one npm script is all that a fresh clone needs.
// It runs before anything is installed, and so imports nothing but Node.
import { existsSync, readFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { run } from './run.js';
import { installRealServers, installTestTools } from './system-packages.js';

const { values: wanted } = parseArgs({
  options: { build: { type: 'boolean' }, 'test-tools': { type: 'boolean' }, 'real-servers': { type: 'boolean' } },
});

function readJson(path) {
  return JSON.parse(readFileSync(path, 'utf8'));
}

function isInstalled() {
  const { packages } = readJson('package-lock.json');
  const { dependencies, devDependencies } = packages[''];
  return Object.keys({ ...dependencies, ...devDependencies }).every((name) => {
    const folder = `node_modules/${name}`;
    return (
      existsSync(`${folder}/package.json`) && readJson(`${folder}/package.json`).version === packages[folder].version
    );
  });
}

if (!isInstalled()) {
  console.error('Installing packages. SQLite may have to compile, which takes a few minutes.');
  run('npm', ['ci', '--include=dev']);
}
if (wanted['test-tools']) installTestTools();
if (wanted['real-servers']) installRealServers();
if (wanted.build) run(process.execPath, ['config/build.js', '--changed']);
