import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { runCli, startCli } from '../../support/cli';
import { temporaryFolder } from '../../support/temporary-folder';

async function startDemo(args, options = {}) {
  const demo = await startCli(['demo', '--port', '0', '--players', '5', '--history', '0.5', ...args], options);
  onTestFinished(() => void demo.child.kill('SIGKILL'));
  const get = async (path) => (await fetch(`${demo.url}/api/v1/${path}`)).json();
  return { ...demo, get, sessions: async () => (await get('sessions')).items };
}

it('opens on history, plays on, and leaves neither its own folder nor a mark on the real one', async () => {
  const [cwd, temporary] = [temporaryFolder(), temporaryFolder()];
  const demo = await startDemo([], { cwd, env: { TMPDIR: temporary, ISOTRACE_DATA: join(cwd, 'real') } });
  const opened = await demo.sessions();
  const fromTheStart = opened.filter(({ role, start }) => role === 'player' && start < Date.now() - 24_000);
  expect(new Set(fromTheStart.map(({ player }) => player)).size).toBeGreaterThanOrEqual(5);
  const importCounts = async () => (await demo.get('maps')).items.map(({ map, imports }) => `${map} ${imports}`);
  expect(await importCounts()).toEqual(['marches 1', 'quarry 1', 'riverside 1']);
  const now = Date.now();
  await expect.poll(async () => (await demo.sessions()).some(({ end }) => end > now)).toBe(true);
  expect(readdirSync(temporary)).toHaveLength(1);

  expect((await demo.stop('SIGINT')).code).toBe(0);
  expect(readdirSync(temporary)).toEqual([]);
  expect(readdirSync(cwd)).toEqual([]);
});

it('runs twice on one folder, the second time one that demands a token', async () => {
  const data = temporaryFolder();
  const first = await startDemo(['--data', data]);
  const firstIds = (await first.sessions()).map(({ id }) => id);
  await first.stop();
  const tokens = async () => JSON.parse((await runCli(['token', 'list', '--json', '--data', data])).stdout);
  expect(await tokens()).toEqual([]);
  await runCli(['token', 'create', 'game', '--data', data]);

  const second = await startDemo(['--data', data]);
  const [firstRun] = firstIds[0].split('-');
  const sessionsOf = async (isFirst) =>
    (await second.sessions()).filter(({ id }) => id.startsWith(firstRun) === isFirst);
  await expect.poll(async () => (await sessionsOf(false)).length).toBeGreaterThanOrEqual(5);
  const [earlier, later] = [await sessionsOf(true), await sessionsOf(false)];
  expect(earlier.filter(({ closed }) => !closed)).toEqual([]);
  expect(Math.min(...later.map(({ start }) => start))).toBeGreaterThan(Math.max(...earlier.map(({ end }) => end)));
  expect((await second.stop()).code).toBe(0);
  expect((await tokens()).filter(({ revokedAt }) => revokedAt === null).map(({ name }) => name)).toEqual(['game']);
  expect(existsSync(join(data, 'isotrace.db'))).toBe(true);
});

it.each([
  [['--players', '0'], /--players.*whole number from 1 to 2000/],
  [['--history', 'long'], /--history.*number of minutes/],
  [['--port', '70000'], /--port/],
])('refuses %j', async (args, message) => {
  const temporary = temporaryFolder();
  const { code, stderr } = await runCli(['demo', ...args], { env: { TMPDIR: temporary } });
  expect([code, readdirSync(temporary)]).toEqual([2, []]);
  expect(stderr).toMatch(message);
});
