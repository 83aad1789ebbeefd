// npm run bench:fleet [-- PART…]. A fleet on three shards, beside one SQLite collector in the same run.
import { cpus } from 'node:os';
import { benchIngest } from './ingest';
import { benchReplay } from './replay';

const PARTS = { ingest: benchIngest, replay: benchReplay };

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS);
const unknown = names.find((name) => !(name in PARTS));
if (unknown) throw new Error(`there is no part "${unknown}"; there are ${Object.keys(PARTS).join(' and ')}`);
console.log(`${cpus().length} × ${cpus()[0].model}, Node ${process.version}, shared with ClickHouse's three servers`);
for (const name of names) await PARTS[name]();
