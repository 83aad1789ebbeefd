// The collector that one would write first, done fairly: NDJSON in, a row for each sample with the index that a
// replay needs, one transaction a batch, and the same durability. It neither validates nor diagnoses.
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import Database from 'better-sqlite3';

const database = new Database(join(process.argv[2], 'baseline.db'));
database.pragma('journal_mode = WAL');
database.pragma('synchronous = FULL');
database.exec(`
  CREATE TABLE samples (
    session TEXT, t REAL, type TEXT, frame INTEGER, col REAL, row REAL, height REAL, client_frame INTEGER, rtt_ms REAL
  );
  CREATE INDEX samples_by_session ON samples (session, t);
  CREATE TABLE events (session TEXT, t REAL, json TEXT);
  CREATE INDEX events_by_session ON events (session, t);`);
const insertSample = database.prepare('INSERT INTO samples VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)');
const insertEvent = database.prepare('INSERT INTO events VALUES (?, ?, ?)');

const store = database.transaction((lines) => {
  for (const line of lines) {
    const { type, session, t, frame, col, row, height, clientFrame, rttMs } = JSON.parse(line);
    if (type === 'pos' || type === 'claim')
      insertSample.run(session, t, type, frame, col, row, height, clientFrame, rttMs);
    else insertEvent.run(session, t, line);
  }
});

const server = createServer(async (request, response) => {
  const lines = (await text(request)).split('\n').filter(Boolean);
  store(lines);
  response.end(JSON.stringify({ accepted: lines.length, rejected: [] }));
});
server.listen(0, '127.0.0.1', () => process.send(server.address().port));
process.on('SIGTERM', () => {
  database.close();
  process.exit();
});
