import { spawnSync } from 'node:child_process';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { windowIndexAt } from '@/lib/replay/window';
import { startCli } from '../../support/cli';
import { fromNdjson, toNdjson } from '../../support/collector';
import { seededRandom } from '../../support/random';
import { engineServing } from '../../support/running-engine';
import { temporaryFolder } from '../../support/temporary-folder';
import { joinOf, T0, walkOf } from '../../support/walks';

const DISK_BYTES = 8 * 1024 * 1024;

/** Runs a command with a small file system at `folder`, which only that process has, and which goes with it. */
function withOwnDisk(folder) {
  const script = `mount -t tmpfs -o size=${DISK_BYTES} tmpfs "$0" && exec "$@"`;
  return ['unshare', '--map-root-user', '--mount', 'sh', '-c', script, folder];
}

const [command, ...args] = withOwnDisk(temporaryFolder());
const canMount = spawnSync(command, [...args, 'true']).status === 0;

const READS = [
  '/sessions',
  '/findings',
  '/problems',
  '/cases',
  '/servers',
  '/storage',
  '/alerts',
  `/series?start=${T0}&end=${T0 + 3_600_000}`,
  `/heat?map=town&start=${T0}&end=${T0 + 3_600_000}`,
  '/replay/outline?session=a',
  `/replay/window?session=a&index=${windowIndexAt(T0)}&part=near`,
].map((path) => `/api/v1${path}`);

it.skipIf(!canMount)('answers 503 on a full disk, serves reads, and catches up once there is room', async () => {
  const folder = temporaryFolder();
  const serving = await startCli(['serve', '--port', '0', '--data', folder], { wrapper: withOwnDisk(folder) });
  onTestFinished(() => serving.stop('SIGKILL'));
  const disk = `/proc/${serving.child.pid}/root${folder}`;
  const engine = engineServing(disk);
  const get = (path) => fetch(serving.url + path);
  const storedEvents = async () => fromNdjson(await (await get('/api/v1/sessions/a/events')).text());

  const random = seededRandom(1);
  const acknowledged = [];
  let batchCount = 0;
  function batchOf(place) {
    const start = T0 + place * 100_000;
    const walk = walkOf('a', 2000, { start }).map((event) => ({ ...event, height: random() }));
    const correction = { type: 'correction', session: 'a', t: start + 99_990, from: [401, 10], to: [400, 10] };
    return [...(place === 0 ? [joinOf('a')] : []), ...walk, correction];
  }
  async function post(events) {
    const headers = { 'Content-Type': 'application/x-ndjson', 'Idempotency-Key': `batch-${batchCount}` };
    const response = await fetch(`${serving.url}/api/v1/events`, { method: 'POST', headers, body: toNdjson(events) });
    if (response.ok) {
      acknowledged.push(...events);
      batchCount++;
    }
    return response;
  }
  while (batchCount < 5) expect((await post(batchOf(batchCount))).status).toBe(200);

  const ballast = join(disk, 'ballast');
  expect(() => writeFileSync(ballast, Buffer.alloc(DISK_BYTES))).toThrow(/ENOSPC/);
  // The log may have room for some more.
  let [events, response] = [];
  do {
    events = batchOf(batchCount);
    response = await post(events);
  } while (response.ok);
  expect([response.status, response.headers.get('retry-after')]).toEqual([503, '5']);
  await expect(engine.sealer.seal()).rejects.toThrow(/is full/);
  await engine.operations.settle().catch((error) => expect(error.message).toMatch(/is full/));
  for (const path of [...READS, '/metrics']) expect([path, (await get(path)).status]).toEqual([path, 200]);
  expect(await storedEvents()).toEqual(acknowledged);

  rmSync(ballast);
  expect((await post(events)).status).toBe(200);
  await engine.sealer.seal();
  await engine.operations.settle();
  expect(await storedEvents()).toEqual(acknowledged);
  const findings = (await (await get('/api/v1/findings?limit=1000')).json()).items;
  expect(findings.reduce((sum, { corrections }) => sum + corrections, 0)).toBe(batchCount);
  const { total } = await (await get(`/api/v1/summary?start=${T0}&end=${T0 + 86_400_000}`)).json();
  expect(total.corrections).toBe(batchCount);
});
