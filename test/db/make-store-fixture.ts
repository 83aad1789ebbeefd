// After a new migration: npx tsx test/db/make-store-fixture.ts. It adds a folder; the older ones stay as they are.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { MIGRATIONS } from '@/db/migrations';
import { eventsFromBatch } from '@/lib/wire/batch';
import { simulate } from '@/server/demo/game';
import { runCli } from '../support/cli';
import { startCollector } from '../support/collector';
import { temporaryFolder } from '../support/temporary-folder';
import { walkOf } from '../support/walks';
import { contentsOfStore, FIXTURE_FOLDER, PASSWORD } from './store-contents';

const collector = await startCollector();
const events = [];
const faults = [
  { kind: 'speed-hack', player: 'p1', startMs: 5000, durationMs: 10_000 },
  { kind: 'network-stall', player: 'p2', startMs: 8000, durationMs: 4000 },
];
await simulate({ seed: 1, players: 3, faults }, 20_000, (batch) => events.push(...eventsFromBatch(batch)));
await collector.store(events);
await collector.engine.sealer.seal();
// These stay in the journal.
await collector.post(walkOf('unsealed', 20));
await collector.engine.operations.settle();
await runCli(['user', 'add', 'admin', '--role', 'admin', '--data', collector.dataDir], { input: `${PASSWORD}\n` });
const backup = join(temporaryFolder(), 'backup');
await runCli(['backup', backup, '--data', collector.dataDir]);
await collector.close();

const folder = join(FIXTURE_FOLDER, `version-${MIGRATIONS.length}`);
mkdirSync(folder, { recursive: true });
writeFileSync(join(folder, 'isotrace.db.gz'), gzipSync(readFileSync(join(backup, 'isotrace.db'))));
writeFileSync(join(folder, 'contents.json.gz'), gzipSync(JSON.stringify(await contentsOfStore(backup))));
