import { fork } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, statSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { COMPACT_CONTENT_TYPE, readBatch } from '@/lib/wire/batch';
import { jsonOfRow } from '@/lib/wire/event-rows';
import { decodeSegment } from '@/lib/wire/segment';
import { startCli } from '../../support/cli';
import { engineServing } from '../../support/running-engine';
import { temporaryFolder } from '../../support/temporary-folder';

export const NDJSON = 'application/x-ndjson';
export const COMPACT = COMPACT_CONTENT_TYPE;

/** The built `isotrace serve`. `finish` resolves when everything sent is diagnosed and sealed. */
export async function startIsotrace(data = temporaryFolder(), flags = []) {
  const nodeArgs = process.env.BENCH_PROFILE ? ['--cpu-prof', `--cpu-prof-dir=${process.env.BENCH_PROFILE}`] : [];
  const serving = await startCli(['serve', '--port', '0', '--data', data, ...flags], { nodeArgs });
  // Also when the benchmark fails.
  const kill = () => serving.child.kill();
  process.on('exit', kill);
  serving.finished.then(() => process.off('exit', kill));
  const engine = engineServing(data);
  // Side by side, as the engine's own jobs run.
  const finish = () => Promise.all([engine.diagnosis.settle(), engine.sealer.seal()]);
  return { ...serving, data, engine, finish };
}

export async function startBaseline() {
  const data = temporaryFolder();
  const child = fork(fileURLToPath(new URL('baseline-collector.ts', import.meta.url)), [data]);
  const [port] = await once(child, 'message');
  async function stop() {
    child.kill();
    await once(child, 'exit');
  }
  return { url: `http://127.0.0.1:${port}`, data, child, finish: async () => {}, stop };
}

/** As an agent would: each server's batches one after another, with a key, and the servers side by side. */
export async function sendAll(url, recordings, contentType, keyPrefix = 'benchmark-key') {
  const counts = await Promise.all(
    recordings.map(async (batches, server) => {
      let accepted = 0;
      for (const [place, body] of batches.entries()) {
        accepted += await post(url, body, contentType, `${keyPrefix}${server}-${String(place).padStart(7, '0')}`);
      }
      return accepted;
    }),
  );
  return counts.reduce((sum, count) => sum + count, 0);
}

async function post(url, body, contentType, key) {
  const headers = { 'Content-Type': contentType, 'Idempotency-Key': key };
  const [response] = await once(request(`${url}/api/v1/events`, { method: 'POST', headers }).end(body), 'response');
  const answer = JSON.parse(await text(response));
  if (response.statusCode === 429) return sleep(1000).then(() => post(url, body, contentType, key));
  if (response.statusCode !== 200 || answer.rejected.length > 0) throw new Error(`refused: ${JSON.stringify(answer)}`);
  return answer.accepted;
}

export function ndjsonOfBatch(batch) {
  const lines = readBatch(batch).flatMap(({ stream, segment }) => {
    const rows = decodeSegment(segment);
    return Array.from({ length: rows.length }, (_, index) => `${jsonOfRow(rows, index, stream)}\n`);
  });
  return Buffer.from(lines.join(''));
}

export function folderBytes(folder) {
  return readdirSync(folder).reduce((sum, name) => sum + statSync(join(folder, name)).size, 0);
}
