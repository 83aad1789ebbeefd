// npm run bench [-- PART…]. Each figure stands beside its baseline from the same run.
import { cpus } from 'node:os';
import { benchDisk } from './disk';
import { benchIngest } from './ingest';

const PARTS = { ingest: benchIngest, disk: benchDisk };

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS);
const unknown = names.find((name) => !(name in PARTS));
if (unknown) {
  console.error(`There is no part "${unknown}". Choose from ${Object.keys(PARTS).join(', ')}.`);
  process.exit(2);
}
console.log(`${cpus().length} × ${cpus()[0].model}, Node ${process.version}`);
for (const name of names) {
  console.log();
  await PARTS[name]();
}
