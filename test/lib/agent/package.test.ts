import { execFile } from 'node:child_process';
import { readdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { temporaryFolder } from '../../support/temporary-folder';
import { ofType, startRig } from './rig';

test('the agent packs alone, installs offline, and works with its types from ESM and CommonJS', async () => {
  const { collector, stored } = await startRig();
  const cwd = temporaryFolder();
  const run = async (command, ...args) => (await promisify(execFile)(command, args, { cwd })).stdout;
  const npm = (...args) => run('npm', ...args, '--offline', '--no-update-notifier', '--cache', temporaryFolder());
  writeFileSync(join(cwd, 'package.json'), '{}');
  const [{ filename, size }] = JSON.parse(await npm('pack', resolve('dist/isotrace-agent'), '--json'));
  expect(size).toBeLessThan(100_000);
  await npm('install', '--no-audit', '--no-fund', `./${filename}`);
  expect(readdirSync(join(cwd, 'node_modules')).filter((name) => name[0] !== '.')).toEqual(['isotrace-agent']);

  for (const extension of ['mts', 'cts']) {
    const source = `import { type AgentSession, createAgent } from 'isotrace-agent';
      const agent = createAgent({ server: '${extension}', url: '${collector.url}' });
      const session: AgentSession = agent.join({ session: '${extension}', player: 'p1', map: 'town' });
      session.pos(1, 2);
      // @ts-expect-error: a root needs its duration
      export const mistake = () => session.effect({ kind: 'root' });
      agent.close(60_000);`;
    writeFileSync(join(cwd, `game.${extension}`), source);
  }
  const tsc = resolve('node_modules/typescript/bin/tsc');
  await run(process.execPath, tsc, '--strict', '--module', 'node16', '--skipDefaultLibCheck', 'game.mts', 'game.cts');
  await Promise.all(['game.mjs', 'game.cjs'].map((file) => run(process.execPath, file)));
  expect(ofType(await stored(), 'pos').map(({ session }) => session)).toEqual(['cts', 'mts']);
});
