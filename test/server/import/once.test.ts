import { gzipSync } from 'node:zlib';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { runCli } from '../../support/cli';
import { fromNdjson, startCollector, toNdjson } from '../../support/collector';
import { joinOf, walkOf } from '../../support/walks';
import { fileWith } from './support';

let collector: Awaited<ReturnType<typeof startCollector>>;
beforeAll(async () => {
  collector = await startCollector();
});
afterAll(() => collector.close());

async function upload(body, query = '') {
  const response = await collector.request(`/api/v1/imports${query}`, { method: 'POST', body });
  const { report, question } = fromNdjson(await response.text()).at(-1);
  return report ?? question;
}
const tableOf = (cols) => `t,player,col,row\n${cols.map((col, step) => `${step * 50},ann,${col},1\n`).join('')}`;

test('a log that was cut, grew or was gzipped is stored once, with its own repeats', async () => {
  const walk = walkOf('grown', 50);
  const events = [joinOf('grown'), ...walk.slice(0, 20), walk[19], ...walk.slice(20)];
  expect(await upload(toNdjson(events.slice(0, 21)))).toMatchObject({ stored: 21 });
  expect(await upload(toNdjson(events), '?dryRun=true')).toMatchObject({ stored: 31 });
  expect(await upload(toNdjson(events))).toMatchObject({ stored: 31, alreadyStored: 21 });
  expect(await upload(gzipSync(toNdjson(events)))).toMatchObject({ stored: 0 });
  expect(await collector.eventsOf('grown')).toEqual(events);
});

test('rotated files join up in any order, and two uploads at once store one', async () => {
  const events = [joinOf('split'), ...walkOf('split', 30)];
  await upload(toNdjson(events.slice(15)));
  await Promise.all([1, 2].map(() => upload(toNdjson(events.slice(0, 15)))));
  expect(await collector.eventsOf('split')).toEqual(events);
});

test('another recording under a stored id is refused until it is given a prefix', async () => {
  const first = [joinOf('same'), ...walkOf('same', 9)];
  await upload(toNdjson(first));
  const other = toNdjson([joinOf('same'), ...walkOf('same', 9, { row: 70 })]);
  expect((await upload(other)).message).toMatch(/another recording.*--prefix/);
  expect(await upload(other, '?prefix=b-')).toMatchObject({ stored: 10, sessions: ['b-same'] });
  expect(await collector.eventsOf('same')).toEqual(first);
});

test('a table continues a shorter copy of itself, and no table that differs', async () => {
  const { sessions } = await upload(tableOf([1, 2]));
  expect(await upload(tableOf([1, 2, 3]))).toMatchObject({ stored: 1, sessions });
  expect(await upload(tableOf([1, 2]).replaceAll(',', ';'))).toMatchObject({ stored: 0, sessions });
  expect((await upload(tableOf([1, 2, 4]))).sessions).not.toEqual(sessions);
});

test('the command imports through a running collector, and names a malformed line', async () => {
  const events = walkOf('cli', 2);
  const path = fileWith(toNdjson([events[0], '{"type":"pos"', events[1]]));
  const { code, stderr } = await runCli(['import', path, '--data', collector.dataDir]);
  expect(code).toBe(2);
  expect(stderr).toContain(`${path}: line 2: not valid JSON`);
  expect(await collector.eventsOf('cli')).toEqual(events);
});

test('a clip is opened, once', async () => {
  const events = [joinOf('clipped'), ...walkOf('clipped', 20)];
  await collector.store(events);
  const response = await collector.request(`/api/v1/sessions/clipped/clip?start=${events[0].t}&end=${events[20].t}`);
  const clip = await response.arrayBuffer();
  const { format, sessions } = await upload(clip);
  expect(format).toBe('clip');
  expect(await upload(clip)).toMatchObject({ stored: 0, sessions });
  expect(await collector.eventsOf(sessions[0])).toHaveLength(events.length);
});
