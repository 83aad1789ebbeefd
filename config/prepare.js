// Does whatever set-up is still missing, so that one npm script is all that a fresh clone needs.
// It runs before anything is installed, and so imports nothing but Node.
import { existsSync, readFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { run } from './run.js';
import { installClusterTools, installRealServers, installTestTools } from './system-packages.js';

const { values: wanted } = parseArgs({
  options: {
    build: { type: 'boolean' },
    packaging: { type: 'boolean' },
    'test-tools': { type: 'boolean' },
    'real-servers': { type: 'boolean' },
    cluster: { type: 'boolean' },
  },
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

// During a global install from git, npm passes --global on to this script, and has installed nothing here.
const HERE = ['--global=false', '--prefix', '.'];

if (!isInstalled()) run('npm', ['ci', ...HERE, '--include=dev', '--ignore-scripts', '--dry-run=false']);
// Building the package needs no SQLite, and whoever installs it gets their own.
if (!wanted.packaging && !existsSync('node_modules/better-sqlite3/build/Release/better_sqlite3.node')) {
  console.error('Setting up SQLite. Where it has to compile, that takes a few minutes.');
  run('npm', ['rebuild', ...HERE, 'better-sqlite3']);
}
if (wanted['test-tools']) installTestTools();
if (wanted['real-servers']) installRealServers();
if (wanted.cluster) installClusterTools();
if (wanted.build || wanted.packaging) run(process.execPath, ['config/build.js', '--changed']);
