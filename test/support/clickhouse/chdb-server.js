// Enough of ClickHouse's HTTP interface for @clickhouse/client, in front of the engine that chdb embeds.
// It keeps its data in the current folder, takes its port as an argument, and checks no password.
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import { CHDB_FOLDER } from '../../../config/system-packages.js';

const { Session } = createRequire(import.meta.url)(CHDB_FOLDER);
const session = new Session(resolve('data'));
const ROWS_PATH = resolve('rows');

const NOT_SETTINGS = ['query', 'query_id', 'database', 'user', 'password', 'default_format', 'wait_end_of_query'];
const INSERT_WITH_ROWS = /^(\s*INSERT\s+INTO\s(?:(?!\bSELECT\b|\bVALUES\b).)*?)\s+FORMAT\s+(\w+)[ \t]*\n?/is;
const CLOSING_FORMAT = /\sFORMAT\s+(\w+)\s*;?\s*$/i;

const quote = (text) => `'${text.replace(/['\\]/g, '\\$&')}'`;

async function run(sql, format = 'TabSeparated') {
  return (await session.queryAsync(sql, { format })).bytes();
}

/** chdb takes a statement as text, so rows that follow one reach it through a file. */
function runStatement(bytes, defaultFormat) {
  const insert = INSERT_WITH_ROWS.exec(bytes.toString('latin1', 0, 16_384));
  if (!insert) {
    const sql = bytes.toString();
    return run(sql, CLOSING_FORMAT.exec(sql)?.[1] ?? defaultFormat);
  }
  const [whole, target, format] = insert;
  writeFileSync(ROWS_PATH, bytes.subarray(whole.length));
  return run(`${bytes.toString('utf8', 0, target.length)} FROM INFILE ${quote(ROWS_PATH)} FORMAT ${format}`);
}

/** The session outlives a request, so the request's database and settings are put on it and taken off again. */
async function answer(parameters, body) {
  const settings = [...parameters].filter(([name]) => !NOT_SETTINGS.includes(name));
  const applied = [];
  try {
    await run(`USE \`${parameters.get('database') ?? 'default'}\``);
    for (const [name, value] of settings) {
      await run(`SET ${name} = ${quote(value)}`);
      if (!name.startsWith('param_')) applied.push(name);
    }
    const head = parameters.has('query') ? `${parameters.get('query')}\n` : '';
    return await runStatement(Buffer.concat([Buffer.from(head), body]), parameters.get('default_format') ?? undefined);
  } finally {
    for (const name of applied) await run(`SET ${name} = DEFAULT`);
  }
}

let queue = Promise.resolve();

createServer(async (request, response) => {
  const { pathname, searchParams } = new URL(request.url, 'http://localhost');
  if (pathname === '/ping') return response.end('Ok.\n');
  try {
    const sent = await buffer(request);
    const body = request.headers['content-encoding'] === 'gzip' ? gunzipSync(sent) : sent;
    const result = queue.then(() => answer(searchParams, body));
    queue = result.catch(() => {});
    response.end(await result);
  } catch (error) {
    response.writeHead(500).end(`${error.message}\n`);
  }
}).listen(Number(process.argv[2]), '127.0.0.1');
