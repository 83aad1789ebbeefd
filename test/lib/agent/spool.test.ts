import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { temporaryFolder } from '../../support/temporary-folder';
import { ofType, PATIENCE_MS, startRig } from './rig';

const PLAYER = { session: 's1', player: 'p1', map: 'town' };

function spooledFiles(folder) {
  const names = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith('.batch'));
  return names.sort().map((name) => join(folder, name));
}

/** Each batch holds 100 positions, about 1.7 KB. */
async function play(agent, session, clock, batchCount, afterEach = async () => {}) {
  for (let batch = 0; batch < batchCount; batch++) {
    for (let step = 0; step < 100; step++) {
      clock.t += 50;
      session.pos(Math.sqrt(clock.t), Math.cbrt(clock.t));
    }
    await agent.flush(0);
    await afterEach();
  }
}

function emptied(agent) {
  return () => expect.poll(() => agent.stats().queuedBytes, { interval: 2 }).toBe(0);
}

test('an outage far longer than the queue loses nothing, and the spool empties afterwards', async () => {
  const { startAgent, link, clock, stored } = await startRig();
  const spoolDir = temporaryFolder();
  const agent = startAgent({ spoolDir, maxQueueBytes: 8000 });
  const session = agent.join(PLAYER);
  await agent.flush(PATIENCE_MS);
  expect(spooledFiles(spoolDir)).toEqual([]);
  link.mode = 'reset';
  await play(agent, session, clock, 30, async () => {
    await expect.poll(() => agent.stats().retries, { interval: 2 }).toBeGreaterThan(0);
    await emptied(agent)();
  });
  await expect.poll(() => spooledFiles(spoolDir)).toHaveLength(30);
  link.mode = 'pass';
  await agent.flush(PATIENCE_MS);
  expect(ofType(await stored(), 'pos')).toHaveLength(3000);
  const keys = link.requests.map(({ key }) => key);
  expect(keys).toEqual(keys.toSorted());
  expect(agent.stats()).toMatchObject({ dropped: 0, spooledBytes: 0 });
  expect(spooledFiles(spoolDir)).toEqual([]);
});

test('the next process delivers what a killed one left, under the same key, so nothing is doubled', async () => {
  const { startAgent, link, stored } = await startRig();
  const spoolDir = temporaryFolder();
  link.mode = 'lose-answer';
  const code = `import { createAgent } from 'isotrace/agent';
    const agent = createAgent(${JSON.stringify({ server: 'world', url: link.url, spoolDir, flushIntervalMs: 10 })});
    agent.join(${JSON.stringify(PLAYER)}).pos(1, 2);
    process.stdin.resume();`;
  const host = spawn(process.execPath, ['--input-type=module', '-e', code]);
  await expect.poll(() => spooledFiles(spoolDir)).toHaveLength(1);
  host.kill('SIGKILL');
  await once(host, 'close');

  link.mode = 'pass';
  const stranger = startAgent({ spoolDir, server: 'another' });
  expect(await stranger.close(PATIENCE_MS)).toMatchObject({ accepted: 2 });
  const sentBefore = link.requests.length;
  expect(await startAgent({ spoolDir }).flush(PATIENCE_MS)).toBe(true);
  expect(link.requests[sentBefore].key).toBe(link.requests[0].key);
  expect(ofType(await stored(), 'pos')).toHaveLength(1);
  expect(spooledFiles(spoolDir)).toEqual([]);
});

test('closing during an outage leaves everything for the next process', async () => {
  const { startAgent, link, clock, stored } = await startRig();
  const spoolDir = temporaryFolder();
  link.mode = 'hang';
  const agent = startAgent({ spoolDir });
  await play(agent, agent.join(PLAYER), clock, 3);
  expect(await agent.close(10)).toMatchObject({ accepted: 0, dropped: 0, spooledBytes: 4 * 4096 });
  link.mode = 'pass';
  await startAgent({ spoolDir }).flush(PATIENCE_MS);
  const events = await stored();
  expect(['pos', 'leave', 'gap'].map((type) => ofType(events, type).length)).toEqual([300, 1, 0]);
});

test('a full spool stays within its limit, and what does not fit becomes a gap', async () => {
  const { startAgent, link, clock, stored } = await startRig();
  const spoolDir = temporaryFolder();
  link.mode = 'reset';
  const agent = startAgent({ spoolDir, maxSpoolBytes: 3 * 4096, maxQueueBytes: 8000 });
  await play(agent, agent.join(PLAYER), clock, 20);
  await expect.poll(() => spooledFiles(spoolDir)).toHaveLength(3);
  const { dropped } = await agent.close(0);
  expect(spooledFiles(spoolDir)).toHaveLength(4);

  link.mode = 'pass';
  await startAgent({ spoolDir }).flush(PATIENCE_MS);
  const events = await stored();
  const gaps = ofType(events, 'gap');
  expect(gaps.reduce((sum, gap) => sum + gap.dropped, 0)).toBe(dropped);
  expect(gaps.at(-1).end).toBe(clock.t);
  // The leave and the server's stop were dropped with the positions.
  expect(ofType(events, 'pos')).toHaveLength(2000 - (dropped - 2));
});

test('a damaged file becomes a gap over its time, and the rest is delivered', async () => {
  const { startAgent, link, clock, stored, errors } = await startRig();
  const spoolDir = temporaryFolder();
  link.mode = 'hang';
  const agent = startAgent({ spoolDir });
  const start = clock.t;
  await play(agent, agent.join(PLAYER), clock, 3);
  await agent.close(0);
  const damaged = spooledFiles(spoolDir)[1];
  truncateSync(damaged, statSync(damaged).size - 1);

  link.mode = 'pass';
  await startAgent({ spoolDir }).flush(PATIENCE_MS);
  const events = await stored();
  expect(ofType(events, 'pos')).toHaveLength(200);
  expect(ofType(events, 'gap')).toMatchObject([{ t: start + 5050, end: start + 10_000, dropped: 100 }]);
  expect(errors.at(-1)).toMatch(/damaged/);
});

test('a spool that cannot be written is reported, and the queue still works', async () => {
  const { startAgent, link, clock, errors } = await startRig();
  const spoolDir = join(temporaryFolder(), 'a-file');
  writeFileSync(spoolDir, '');
  link.script = ['reset', 'reset'];
  const agent = startAgent({ spoolDir });
  await play(agent, agent.join(PLAYER), clock, 3);
  expect(await agent.close(PATIENCE_MS)).toMatchObject({ accepted: 304, dropped: 0 });
  expect(errors[0]).toMatch(/cannot use the spool in .*ENOTDIR/);
});
