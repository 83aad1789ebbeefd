import { COMPACT, folderBytes, NDJSON, ndjsonOfBatch, sendAll, startBaseline, startIsotrace } from './collectors';
import { recordCrowds } from './crowd';
import { report, shown, usageOf } from './figures';

const SERVERS = 4;
const SECONDS = 120;

async function measure(collector, recordings, contentType) {
  const cpuBefore = usageOf(collector.child.pid).cpuSeconds;
  const startedAt = performance.now();
  const events = await sendAll(collector.url, recordings, contentType);
  await collector.finish();
  const perSecond = events / ((performance.now() - startedAt) / 1000);
  const cpuMicroseconds = ((usageOf(collector.child.pid).cpuSeconds - cpuBefore) / events) * 1e6;
  await collector.stop();
  return { perSecond, cpuMicroseconds, bytesPerEvent: folderBytes(collector.data) / events };
}

/** From the first request until everything is on disk, diagnosed and sealed. */
export async function benchIngest() {
  console.log(`Ingest: 2,000 players for ${SECONDS} s, sent as fast as the collector takes it`);
  const compact = await recordCrowds({ servers: SERVERS, seconds: SECONDS, startT: Date.now() - SECONDS * 1000 });
  const ndjson = compact.map((batches) => batches.map(ndjsonOfBatch));
  const baseline = await measure(await startBaseline(), ndjson, NDJSON);
  const line = (what, { perSecond, cpuMicroseconds, bytesPerEvent }) =>
    report(
      what,
      `${shown(perSecond)} events/s`,
      `${shown(perSecond / baseline.perSecond)}× the baseline; ${shown(cpuMicroseconds)} µs of CPU and ${shown(bytesPerEvent)} bytes an event`,
    );
  line('baseline: NDJSON, a row a sample', baseline);
  line('compact encoding', await measure(await startIsotrace(), compact, COMPACT));
  line('NDJSON', await measure(await startIsotrace(), ndjson, NDJSON));
}
