import { execFileSync, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { createServer } from 'node:net';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { describe, expect, it, onTestFinished } from 'vitest';
import { eventsOfRows } from '@/lib/wire/event-rows';
import { runCli, startCli } from '../../support/cli';
import { fromNdjson, startCollector, toNdjson } from '../../support/collector';
import { engineServing } from '../../support/running-engine';
import { temporaryFolder } from '../../support/temporary-folder';
import { joinOf, walkOf } from '../../support/walks';

async function startServing(data, flags = []) {
  const serving = await startCli(['serve', '--port', '0', '--data', data, ...flags]);
  onTestFinished(() => serving.stop('SIGKILL'));
  const headers = { 'Content-Type': 'application/x-ndjson' };
  const post = (events) => fetch(`${serving.url}/api/v1/events`, { method: 'POST', headers, body: toNdjson(events) });
  return { ...serving, post };
}

async function storeWith(events) {
  const collector = await startCollector();
  await collector.store(events);
  await collector.close();
  return collector.dataDir;
}

async function exported(data, ...flags) {
  return fromNdjson((await runCli(['export', '--data', data, ...flags])).stdout);
}

function inDatabase(data, sql) {
  const database = new Database(join(data, 'isotrace.db'));
  database.exec(sql);
  database.close();
}

async function expectOneMessage(args, message) {
  const { code, stdout, stderr } = await runCli(args);
  expect({ code, stdout, lines: stderr.trimEnd().split('\n') }).toEqual({
    code: 2,
    stdout: '',
    lines: [expect.stringMatching(message)],
  });
}

describe('one clear message', () => {
  it('for a port in use', async () => {
    const other = createServer().listen(0, '127.0.0.1');
    onTestFinished(() => other.close());
    await once(other, 'listening');
    const { port } = other.address();
    await expectOneMessage(
      ['serve', '--port', `${port}`, '--data', temporaryFolder()],
      `port ${port} .* already in use`,
    );
  });

  it('for a folder that cannot be written', async () => {
    const file = join(temporaryFolder(), 'file');
    writeFileSync(file, '');
    await expectOneMessage(['serve', '--port', '0', '--data', join(file, 'data')], /cannot write to the data folder/);
  });

  it('for a store from a newer version, which stays as it is', async () => {
    const data = await storeWith(walkOf('a', 3));
    inDatabase(data, 'PRAGMA user_version = 999');
    const before = readFileSync(join(data, 'isotrace.db'));
    await expectOneMessage(['serve', '--port', '0', '--data', data], /newer Isotrace \(store version 999/);
    await expectOneMessage(['export', '--data', data], /newer Isotrace/);
    expect(readFileSync(join(data, 'isotrace.db')).equals(before)).toBe(true);
  });

  it("for another program's file", async () => {
    const data = temporaryFolder();
    inDatabase(data, 'CREATE TABLE theirs (id)');
    await expectOneMessage(['export', '--data', data], /is not an Isotrace store/);
    writeFileSync(join(data, 'isotrace.db'), 'plain text, long enough to be read as a header of a database');
    await expectOneMessage(['export', '--data', data], /damaged, or is not an Isotrace store/);
  });

  it('for a second serve on one folder', async () => {
    const data = temporaryFolder();
    const first = await startServing(data);
    await expectOneMessage(['serve', '--port', '0', '--data', data], `in use by .*process ${first.child.pid}`);
    expect((await first.post(walkOf('a', 1))).status).toBe(200);
  });
});

it.each(['SIGTERM', 'SIGKILL'])('keeps every acknowledged batch through %s under load', async (signal) => {
  const data = temporaryFolder();
  const serving = await startServing(data);
  const acknowledged = [];
  const senders = [1, 2, 3, 4].map(async (sender) => {
    for (let batch = 0; batch < 10_000; batch++) {
      const session = `s${sender}-${batch}`;
      const response = await serving.post(walkOf(session, 5)).catch(() => undefined);
      if (response?.status !== 200) return;
      acknowledged.push(session);
    }
  });
  await expect.poll(() => acknowledged.length).toBeGreaterThan(40);
  const { code } = await serving.stop(signal);
  await Promise.all(senders);
  expect(code).toBe(signal === 'SIGTERM' ? 0 : null);
  const stored = await exported(data);
  for (const id of acknowledged) expect(stored.filter(({ session }) => session === id)).toEqual(walkOf(id, 5));
});

it('on SIGTERM finishes a request that is half sent, and seals the journal', async () => {
  const data = temporaryFolder();
  const serving = await startServing(data);
  const events = walkOf('a', 10);
  const headers = { 'Content-Type': 'application/x-ndjson', Expect: '100-continue' };
  const sending = request(`${serving.url}/api/v1/events`, { method: 'POST', headers });
  await once(sending, 'continue');
  sending.write(toNdjson(events.slice(0, 5)));
  const stopped = serving.stop('SIGTERM');
  await expect.poll(() => fetch(`${serving.url}/healthz`).catch(() => 'closed')).toBe('closed');
  const [response] = await once(sending.end(toNdjson(events.slice(5))), 'response');
  expect([response.resume().statusCode, (await stopped).code]).toEqual([200, 0]);
  const { stdout } = await runCli(['check', '--data', data]);
  expect(stdout).toMatch(/10 events: no damage/);
  expect(await exported(data)).toEqual(events);
});

it('seals a large head on another thread, with the same events and the same state', async () => {
  const data = temporaryFolder();
  const serving = await startServing(data);
  const events = [joinOf('a'), ...walkOf('a', 40_000)];
  await serving.post(events);
  await engineServing(data).sealer.seal();
  await serving.stop('SIGKILL');

  const collector = await startCollector({ data });
  onTestFinished(() => collector.close());
  expect((await collector.engine.ingest.counts()).unsealedBytes).toBe(0);
  expect(await collector.eventsOf('a')).toEqual(events);
  const standing = await collector.core.recording.latestAt('sa', events.at(-1).t);
  expect(eventsOfRows(standing, 'sa')).toEqual([events[0], events.at(-1)]);
});

// A limit on file size fails writes as a full disk does, and can be lifted again without privileges.
it.skipIf(spawnSync('prlimit', ['--version']).status !== 0)(
  'answers 503 while it cannot write, serves reads, and recovers',
  async () => {
    const serving = await startServing(temporaryFolder());
    const limitFiles = (bytes) => execFileSync('prlimit', ['--pid', `${serving.child.pid}`, `--fsize=${bytes}:`]);
    const eventsOfA = async () => fromNdjson(await (await fetch(`${serving.url}/api/v1/sessions/a/events`)).text());
    const events = walkOf('a', 20);
    await serving.post(events.slice(0, 10));

    limitFiles(1);
    const refused = await serving.post(events.slice(10));
    expect([refused.status, refused.headers.get('retry-after')]).toEqual([503, '5']);
    expect((await refused.json()).error).toMatch(/is full/);
    expect(await eventsOfA()).toEqual(events.slice(0, 10));

    limitFiles('unlimited');
    expect((await serving.post(events.slice(10))).status).toBe(200);
    expect(await eventsOfA()).toEqual(events);
  },
);

it('backs up while serving, and the backup opens as a data folder', async () => {
  const data = temporaryFolder();
  const serving = await startServing(data);
  const events = [joinOf('a'), ...walkOf('a', 50)];
  await serving.post(events);
  const backup = join(temporaryFolder(), 'backup');
  expect(await runCli(['backup', backup, '--data', data])).toMatchObject({ code: 0, stdout: `${backup}\n` });
  await serving.post(walkOf('later', 1));
  await expectOneMessage(['backup', backup, '--data', data], /is not empty/);

  expect(await exported(backup)).toEqual(events);
  expect(await runCli(['check', '--data', backup])).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/51 events: no damage/),
  });
  expect(await exported(data, '--session', 'later')).toEqual(walkOf('later', 1));
});

it('reports and skips a damaged chunk, which check finds', async () => {
  const events = walkOf('a', 6000);
  const data = await storeWith(events);
  inDatabase(
    data,
    "UPDATE chunks SET body = CAST(substr(body, 1, 9) || x'77' || substr(body, 11) AS BLOB) WHERE part = 1",
  );

  const check = await runCli(['check', '--json', '--data', data]);
  const [damaged, ...others] = JSON.parse(check.stdout).damaged;
  expect({ code: check.code, others, ...damaged }).toMatchObject({
    code: 1,
    others: [],
    id: 'a',
    damage: expect.stringMatching(/checksum/),
  });

  const { code, stdout, stderr } = await runCli(['export', '--data', data]);
  expect(fromNdjson(stdout)).toEqual(events.filter(({ t }) => t < damaged.start || t > damaged.end));
  expect({ code, stderr }).toEqual({
    code: 2,
    stderr: expect.stringContaining(`"a" from ${damaged.start} to ${damaged.end}`),
  });
});

it('exits 2 for bad usage, and 0 for --help', async () => {
  expect((await runCli(['export', '--nonsense'])).code).toBe(2);
  expect((await runCli(['nonsense'])).code).toBe(2);
  expect(await runCli(['export', '--help'])).toMatchObject({ code: 0, stdout: expect.stringContaining('--data') });
});
