import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { parse } from 'csv-parse/sync';
import { batchFromEvents } from '@/lib/wire/batch';
import { seededRandom } from '../../support/random';
import { hasRealData, realDataPath } from '../../support/shared-data';
import { COMPACT, folderBytes, NDJSON, ndjsonOfBatch, sendAll, startBaseline, startIsotrace } from './collectors';
import { report, shown } from './figures';

const UNITS_PER_TILE = 32;
const BATCHES_PER_SEAL = 60;

function batchesOf(table, adjust) {
  const startT = Date.now() - 3_600_000;
  const seconds = [[{ type: 'server', server: 'qw', t: startT }]];
  for (const player of new Set(table.map((line) => line.player))) {
    seconds[0].push({ type: 'join', session: player, player, server: 'qw', map: 'dm2', t: startT });
  }
  for (const { t_ms: ms, player, x, y, z } of table) {
    const [col, row, height] = [x, y, z].map((units) => adjust(units / UNITS_PER_TILE));
    seconds[Math.floor(ms / 1000)] ??= [];
    seconds[Math.floor(ms / 1000)].push({ type: 'pos', session: player, t: startT + Number(ms), col, row, height });
  }
  return seconds.filter(Boolean).map(batchFromEvents);
}

/** The whole folder's growth. It seals after each minute of batches, as it would if they came in real time. */
async function growthBytes(batches) {
  const empty = await startIsotrace();
  await empty.stop();
  const emptyBytes = folderBytes(empty.data);
  const collector = await startIsotrace(empty.data);
  for (let from = 0; from < batches.length; from += BATCHES_PER_SEAL) {
    await sendAll(
      collector.url,
      [batches.slice(from, from + BATCHES_PER_SEAL)],
      COMPACT,
      `agent-${String(from).padStart(5, '0')}`,
    );
    await collector.finish();
  }
  await collector.stop();
  return folderBytes(collector.data) - emptyBytes;
}

export async function benchDisk() {
  console.log('Disk growth: qw_4on4_dm2.csv (t, x, y, z) in one-second batches, sealed, everything included');
  if (!hasRealData) return;
  const table = parse(readFileSync(realDataPath('quakeworld', 'qw_4on4_dm2.csv')), { columns: true });
  const line = (what, bytes, beside = '') => report(what, `${shown(bytes / table.length)} bytes a position`, beside);
  const batches = batchesOf(table, (tiles) => tiles);

  const baseline = await startBaseline();
  await sendAll(baseline.url, [batches.map(ndjsonOfBatch)], NDJSON);
  await baseline.stop();
  const baselineBytes = folderBytes(baseline.data);
  line('baseline: a row a sample', baselineBytes);
  line(
    'the same columns as gzipped CSV',
    gzipSync(table.map(({ t_ms, player, x, y, z }) => `${t_ms},${player},${x},${y},${z}\n`).join('')).length,
  );

  const random = seededRandom(1);
  const noisy = batchesOf(table, (tiles) => tiles + (random() + random() / 2 ** 32) / 1000);
  for (const [what, recording] of [
    ['as recorded', batches],
    ['with noise in every bit of each double', noisy],
  ]) {
    const bytes = await growthBytes(recording);
    line(what, bytes, `1/${shown(baselineBytes / bytes)} of the baseline`);
  }
}
