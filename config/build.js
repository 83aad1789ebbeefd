// Builds dist/: the command line and its workers, the agent with its types, and the dashboard.
// Name parts to build only those. With --changed, a part whose sources are as they were is skipped.
import { createHash } from 'node:crypto';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { build } from 'esbuild';
import { run } from './run.js';

const forNode = { bundle: true, platform: 'node', target: 'node20', packages: 'external', logLevel: 'warning' };

function filesUnder(path) {
  if (!statSync(path).isDirectory()) return [path];
  return readdirSync(path)
    .sort()
    .flatMap((name) => filesUnder(join(path, name)));
}

async function buildServer() {
  // Each worker is an entry of its own, beside cli.js, which finds it by name.
  const workers = filesUnder('server').filter((path) => path.endsWith('.worker.ts'));
  for (const name of readdirSync('dist')) if (name.startsWith('chunk-')) rmSync(join('dist', name));
  await build({
    ...forNode,
    format: 'esm',
    splitting: true,
    entryPoints: [{ in: 'server/cli/main.ts', out: 'cli' }, ...workers],
    entryNames: '[name]',
    chunkNames: 'chunk-[hash]',
    outdir: 'dist',
  });
}

async function buildAgent() {
  await build({ ...forNode, entryPoints: ['lib/agent/index.ts'], format: 'esm', outfile: 'dist/agent.js' });
  await build({ ...forNode, entryPoints: ['lib/agent/index.ts'], format: 'cjs', outfile: 'dist/agent.cjs' });
  run(process.execPath, ['node_modules/typescript/bin/tsc', '-p', 'config/tsconfig.agent.json']);
  // Node's own module resolution wants extensions, which the source leaves out.
  for (const path of filesUnder('dist/types')) {
    writeFileSync(path, readFileSync(path, 'utf8').replace(/(from '\.[^']*?)(\.js)?'/g, "$1.js'"));
  }
}

function buildDashboard() {
  run(process.execPath, ['node_modules/next/dist/bin/next', 'build'], { NEXT_TELEMETRY_DISABLED: '1' });
  rmSync('dist/dashboard', { recursive: true, force: true });
  cpSync('out', 'dist/dashboard', { recursive: true });
  rmSync('out', { recursive: true });
}

const PARTS = {
  server: { build: buildServer, sources: ['server', 'db', 'lib'] },
  agent: { build: buildAgent, sources: ['lib/agent', 'lib/wire', 'lib/model'] },
  dashboard: { build: buildDashboard, sources: ['app', 'lib', 'next.config.js'] },
};

function fingerprint(sources) {
  const hash = createHash('sha256');
  for (const path of [...sources, 'package.json', 'config/build.js'].flatMap(filesUnder)) {
    hash.update(path).update(readFileSync(path));
  }
  return hash.digest('hex');
}

const { values, positionals } = parseArgs({ options: { changed: { type: 'boolean' } }, allowPositionals: true });
mkdirSync('dist', { recursive: true });
for (const name of positionals.length > 0 ? positionals : Object.keys(PARTS)) {
  const stampPath = `dist/.${name}.stamp`;
  const stamp = fingerprint(PARTS[name].sources);
  if (values.changed && existsSync(stampPath) && readFileSync(stampPath, 'utf8') === stamp) continue;
  console.error(`Building the ${name}`);
  await PARTS[name].build();
  writeFileSync(stampPath, stamp);
}
