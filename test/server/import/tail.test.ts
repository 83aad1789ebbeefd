import { appendFileSync, copyFileSync, readFileSync, renameSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { runCli, spawnCli } from '../../support/cli';
import { startCollector, toNdjson } from '../../support/collector';
import { temporaryFolder } from '../../support/temporary-folder';
import { walkOf } from '../../support/walks';
import { fileWith } from './support';

const PATIENCE = { timeout: 40_000 };

test('tail loses and doubles nothing through half lines, rotation, an outage and a kill', async () => {
  let collector = await startCollector();
  onTestFinished(() => collector.close());
  const events = walkOf('a', 80);
  const lines = (from, to) => toNdjson(events.slice(from, to));
  const arrived = (count) => expect.poll(() => collector.eventsOf('a'), PATIENCE).toEqual(events.slice(0, count));
  const path = fileWith(lines(0, 11).slice(0, -9), 'game.log');
  const args = ['tail', path, '--url', collector.url, '--data', temporaryFolder()];
  const tail = spawnCli(args);
  onTestFinished(() => void tail.child.kill('SIGKILL'));
  await arrived(10);

  appendFileSync(path, lines(10, 11).slice(-9));
  renameSync(path, `${path}.3`);
  appendFileSync(`${path}.3`, lines(11, 20));
  writeFileSync(path, lines(20, 30));
  await arrived(30);

  appendFileSync(path, lines(30, 35));
  copyFileSync(path, `${path}.2`);
  truncateSync(path);
  appendFileSync(path, lines(35, 50));
  await arrived(50);

  await collector.close();
  appendFileSync(path, lines(50, 55));
  await expect.poll(() => tail.output.stderr, PATIENCE).toContain('cannot reach');
  tail.child.kill('SIGKILL');
  await tail.finished;
  appendFileSync(path, lines(55, 60));
  writeFileSync(`${path}.1.gz`, gzipSync(readFileSync(path)));
  rmSync(path);
  writeFileSync(`${path}.0`, lines(60, 70));
  writeFileSync(path, lines(70, 80));
  collector = await startCollector({ data: collector.dataDir, port: new URL(collector.url).port });
  expect((await runCli([...args, '--once'])).code).toBe(0);
  expect(await collector.eventsOf('a')).toEqual(events);
}, 120_000);

test('a table keeps its session and its header across a restart and a rotation', async () => {
  const collector = await startCollector();
  onTestFinished(() => collector.close());
  const path = fileWith('t,player,x,y\n0,ann,32,64\n', 'game.csv');
  const flags = ['--columns', 'col=x,row=y', '--units-per-tile', '32', '--once'];
  const args = ['tail', path, '--url', collector.url, '--data', temporaryFolder(), ...flags];
  await runCli(args);
  renameSync(path, `${path}.1`);
  writeFileSync(path, '50,ann,48,64\n');
  await runCli(args);
  const { items } = await collector.getJson('/api/v1/sessions');
  expect(items).toHaveLength(1);
  expect(await collector.eventsOf(items[0].id)).toMatchObject([
    { type: 'join', player: 'ann' },
    { col: 1 },
    { col: 1.5 },
  ]);
}, 120_000);
