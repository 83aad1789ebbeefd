import { cpSync } from 'node:fs';
import { MINUTE_MS } from '@/lib/model/durations';
import { fleetFlags, startNode } from '../../cluster/processes';
import { launchBrowser } from '../../support/browser';
import { runCli } from '../../support/cli';
import { startClickHouse } from '../../support/clickhouse';
import { temporaryFolder } from '../../support/temporary-folder';
import { percentile, report, shown } from '../production/figures';
import { meteredPage } from '../replay/browser-meter';
import { RECORDINGS, storeRecordings } from '../replay/recordings';

const OPENINGS = 7;
const SUBJECTS = { long: 'four hours, 10 neighbours', crowd: 'three minutes, 500 neighbours' };

export async function benchReplay() {
  console.log(`\nOpening a replay in Chromium, until its first frame is drawn; medians of ${OPENINGS}`);
  const data = await storeRecordings(temporaryFolder(), Object.keys(SUBJECTS));
  const moved = temporaryFolder();
  cpSync(data, moved, { recursive: true });
  const clickHouse = await startClickHouse({ shards: 3 });
  const flags = fleetFlags(clickHouse);
  const { code, stderr } = await runCli(['migrate', '--data', moved, ...flags]);
  if (code !== 0) throw new Error(stderr);
  // The collector answers as in a real fleet, but has nothing unshipped, so every chunk comes from ClickHouse.
  const nodes = [
    await startNode('serve', [], data),
    await startNode('serve', flags),
    await startNode('collect', flags, moved),
  ];
  await nodes[1].engine.operations.settle();
  const browser = await launchBrowser();
  for (const [name, description] of Object.entries(SUBJECTS)) {
    const { start, minutes } = RECORDINGS[name];
    const times = [[], []];
    for (let round = 0; round < OPENINGS; round++) {
      const t = start + Math.round((minutes * MINUTE_MS * (round + 1)) / (OPENINGS + 1));
      for (const [at, { url }] of nodes.slice(0, 2).entries()) {
        const meter = await meteredPage(browser, `${url}/replay?session=${name}-0&t=${t}`);
        times[at].push(meter.openMs);
        await meter.close();
      }
    }
    const [aloneMs, fleetMs] = times.map((each) => percentile(each, 0.5));
    report(
      description,
      `${shown(fleetMs)} ms`,
      `${shown(fleetMs / aloneMs, 2)}× SQLite's ${shown(aloneMs)} ms (target 2)`,
    );
  }
  await Promise.all([browser.close(), ...nodes.map((node) => node.stop())]);
  await clickHouse.stop();
}
