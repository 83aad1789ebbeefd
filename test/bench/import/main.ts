// Imports a large log of each format with the built command, diagnosis included, and reports its peak memory.
// Usage: npm run bench:import -- [--megabytes 1000] [--players 200] [--format ndjson|csv] [--again]
import { closeSync, openSync, rmSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { runCli } from '../../support/cli';
import { seededRandom } from '../../support/random';
import { temporaryFolder } from '../../support/temporary-folder';
import { joinOf, T0 } from '../../support/walks';

const BUDGET_MB = 300;
const STEP_MS = 55;
const REPORT_USAGE = `data:text/javascript,process.on('exit',()=>console.error('usage',JSON.stringify(process.resourceUsage())))`;

const { values } = parseArgs({
  options: {
    megabytes: { type: 'string', default: '1000' },
    players: { type: 'string', default: '200' },
    format: { type: 'string', multiple: true, default: ['ndjson', 'csv'] },
    again: { type: 'boolean' },
  },
});

/** Players who wander at a lawful speed, interleaved as a server logs them. */
function writeLog(path, format) {
  const random = seededRandom(8);
  const players = Array.from({ length: Number(values.players) }, (_, place) => {
    return { id: `p${place}`, col: random() * 1000, row: random() * 1000, heading: random() * 6 };
  });
  const file = openSync(path, 'w');
  const joins = players.map(({ id }) => `${JSON.stringify(joinOf(id, { speed: 4 }))}\n`).join('');
  let byteCount = writeSync(file, format === 'csv' ? 't,frame,player,col,row\n' : joins);
  for (let frame = 0; byteCount < Number(values.megabytes) * 1e6; frame++) {
    const t = T0 + frame * STEP_MS;
    let text = '';
    for (const player of players) {
      if (random() < 0.02) player.heading = random() * 2 * Math.PI;
      player.col += Math.cos(player.heading) * 0.2;
      player.row += Math.sin(player.heading) * 0.2;
      const [col, row] = [Math.round(player.col * 1000) / 1000, Math.round(player.row * 1000) / 1000];
      text +=
        format === 'csv'
          ? `${t},${frame},${player.id},${col},${row}\n`
          : `{"type":"pos","session":"${player.id}","t":${t},"frame":${frame},"col":${col},"row":${row}}\n`;
    }
    byteCount += writeSync(file, text);
  }
  closeSync(file);
}

for (const format of values.format) {
  const folder = temporaryFolder();
  const path = join(folder, `log.${format}`);
  writeLog(path, format);
  for (const run of values.again ? ['first', 'again'] : ['first']) {
    const args = ['import', path, '--json', '--speed', '4', '--data', join(folder, 'data')];
    const { code, stdout, stderr } = await runCli(args, { nodeArgs: ['--import', REPORT_USAGE] });
    if (code !== 0) throw new Error(`the import exited with ${code}: ${stderr}`);
    const [{ events, stored }] = JSON.parse(stdout);
    const { maxRSS, userCPUTime, systemCPUTime } = JSON.parse(stderr.slice(stderr.lastIndexOf('usage ') + 6));
    const peakMb = Math.round((maxRSS * 1024) / 1e6);
    const cpuSeconds = Math.round((userCPUTime + systemCPUTime) / 1e5) / 10;
    console.log(
      `${format}, ${values.megabytes} MB, ${run}: ${events} events, ${stored} stored, peak ${peakMb} MB, ${cpuSeconds} s of CPU`,
    );
    if (peakMb >= BUDGET_MB) process.exitCode = 1;
  }
  rmSync(folder, { recursive: true });
}
