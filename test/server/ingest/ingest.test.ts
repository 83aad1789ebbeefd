import { once } from 'node:events';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { afterEach, beforeEach, describe, expect, it } from 'vitest';
import { MAX_BATCH_BYTES } from '@/lib/model/limits';
import { batchFromEvents, COMPACT_CONTENT_TYPE } from '@/lib/wire/batch';
import { startCollector, toNdjson } from '../../support/collector';
import { joinOf, T0, walkOf } from '../../support/walks';

let collector: Awaited<ReturnType<typeof startCollector>>;
beforeEach(async () => {
  collector = await startCollector();
});
afterEach(() => collector.close());

function postBytes(body, headers = {}) {
  const init = {
    method: 'POST',
    body,
    headers: { 'Content-Type': 'application/x-ndjson', ...headers },
    duplex: 'half',
  };
  return collector.request('/api/v1/events', init);
}

async function expectRefusal(response, status, message) {
  expect({ status: response.status, ...(await response.json()) }).toMatchObject({
    status,
    error: expect.stringMatching(message),
  });
  expect((await collector.getJson('/api/v1/sessions')).items).toEqual([]);
}

describe('stored events', () => {
  const lines = [
    `{"type":"join","session":"a","player":"张三","server":"eu-1","map":"town","t":${T0},"guild":{"id":[1,null]}}`,
    `{"type":"pos","session":"a","t":${T0}.25,"col":-0.0,"row":0.30000000000000004,"height":1e-320}`,
    `{"type":"pos","session":"a","t":${T0 + 1},"col":"NaN","row":"-Infinity"}`,
    `{"type":"claim","session":"a","t":${T0 + 1},"col":1e308,"row":2,"expected":[1,2],"data":{"hp":-0.0,"s":"\\u2028\\ud800"}}`,
    `{"type":"pos","session":"a","t":${T0 + 2},"col":1,"row":2,"huge":1e999,"toJSON":1,"nested":{"toJSON":-0.0}}`,
    `{"type":"correction","session":"a","t":${T0 + 2},"to":[-0.0,"Infinity"],"reason":"<b>"}`,
  ];

  it('come back exactly, from the head, from chunks, and after a restart', async () => {
    const expected = lines.map((line) => JSON.parse(line));
    expect(await (await collector.post(lines)).json()).toEqual({ accepted: lines.length, rejected: [] });
    expect(await collector.eventsOf('a')).toEqual(expected);
    await collector.engine.sealer.seal();
    expect(await collector.eventsOf('a', '?start=&end=')).toEqual(expected);
    await collector.close();
    collector = await startCollector({ data: collector.dataDir });
    expect(await collector.eventsOf('a')).toEqual(expected);
    expect(await collector.eventsOf('a', `?start=${T0 + 1}&end=${T0 + 1}`)).toEqual(expected.slice(2, 4));
  });

  it('are the same by gzip, with a BOM and CRLF, and in the compact encoding', async () => {
    await postBytes(gzipSync(toNdjson(walkOf('gzip', 3))), { 'Content-Encoding': 'gzip' });
    await postBytes(`\uFEFF${toNdjson(walkOf('crlf', 3)).replaceAll('\n', '\r\n\r\n').trimEnd()}`);
    await postBytes(batchFromEvents(walkOf('compact', 3)), { 'Content-Type': COMPACT_CONTENT_TYPE });
    for (const session of ['gzip', 'crlf', 'compact'])
      expect(await collector.eventsOf(session)).toEqual(walkOf(session, 3));
  });

  it('may have any text as an id', async () => {
    const id = `a/b?c#d %'"; DROP TABLE sessions; 张三 😀`;
    await collector.post(walkOf(id, 2));
    expect(await collector.eventsOf(id)).toEqual(walkOf(id, 2));
  });
});

describe('a malformed event', () => {
  it('is rejected alone, with its line and the reason', async () => {
    const [first, second] = walkOf('a', 2);
    const response = await collector.post([
      first,
      '{"type":"pos",',
      '',
      '[1]',
      { type: 'teleport', t: 1 },
      { ...first, col: undefined },
      { ...first, t: '12' },
      { ...first, session: 'x'.repeat(129) },
      { ...first, note: 'x'.repeat(70_000) },
      { type: 'effect', session: 'a', t: 1, id: 'e', kind: 'root' },
      { ...first, data: { nested: {} } },
      second,
    ]);
    const { accepted, rejected } = await response.json();
    expect(accepted).toBe(2);
    expect(rejected).toEqual([
      { line: 2, error: expect.stringMatching(/^not valid JSON/) },
      { line: 4, error: 'an event must be a JSON object' },
      { line: 5, error: expect.stringMatching(/^unknown type "teleport"/) },
      { line: 6, error: 'pos: "col" is missing' },
      { line: 7, error: 'pos: "t" must be a finite number, found "12"' },
      { line: 8, error: expect.stringMatching(/"session" must be at most 128 characters/) },
      { line: 9, error: expect.stringMatching(/over the limit of 65536/) },
      { line: 10, error: 'effect: "durationMs" is missing' },
      { line: 11, error: expect.stringMatching(/"data.nested" must be text/) },
    ]);
    expect(await collector.eventsOf('a')).toEqual([first, second]);
  });

  it('is rejected when its bytes are not UTF-8, instead of being stored changed', async () => {
    const body = Buffer.concat([
      Buffer.from(toNdjson([joinOf('a', { name: 'é' })]), 'latin1'),
      Buffer.from(toNdjson(walkOf('a', 1))),
    ]);
    expect(await (await postBytes(body)).json()).toEqual({
      accepted: 1,
      rejected: [{ line: 1, error: 'the line is not valid UTF-8' }],
    });
  });

  it('is rejected alone in the compact encoding too', async () => {
    const body = batchFromEvents([...walkOf('a', 2), { type: 'ack', session: 'a', t: T0 }]);
    const response = await postBytes(body, { 'Content-Type': COMPACT_CONTENT_TYPE });
    expect(await response.json()).toEqual({ accepted: 2, rejected: [{ line: 3, error: 'ack: "id" is missing' }] });
    expect(await collector.eventsOf('a')).toEqual(walkOf('a', 2));
  });
});

describe('an idempotency key', () => {
  const events = [...walkOf('a', 3), 'oops'];
  const key = { 'Idempotency-Key': 'k1' };

  it('stores once and repeats the first answer, at the same moment and after a restart', async () => {
    const answers = await Promise.all([1, 2, 3].map(async () => (await collector.post(events, key)).json()));
    await collector.close();
    collector = await startCollector({ data: collector.dataDir });
    answers.push(await (await collector.post(events, key)).json());
    expect(answers[0]).toMatchObject({ accepted: 3, rejected: [{ line: 4 }] });
    expect(answers).toEqual(Array(4).fill(answers[0]));
    expect(await collector.eventsOf('a')).toHaveLength(3);
  });

  it('gets 409 with another body', async () => {
    await collector.post(events, key);
    expect((await collector.post(walkOf('b', 1), key)).status).toBe(409);
    expect((await collector.request('/api/v1/sessions/b/events')).status).toBe(404);
  });
});

describe('a bad body stores nothing', () => {
  const tooMuch = Buffer.from(toNdjson(walkOf('a', 1)).padEnd(MAX_BATCH_BYTES + 1));

  it('when it is too large', async () => {
    await expectRefusal(await postBytes(tooMuch), 413, /over the limit of 16777216 bytes/);
  });

  it('when it is too large and gives no length', async () => {
    await expectRefusal(await postBytes(new Blob([tooMuch]).stream()), 413, /over the limit/);
  });

  it('when it is too large once decompressed', async () => {
    await expectRefusal(await postBytes(gzipSync(tooMuch), { 'Content-Encoding': 'gzip' }), 413, /after decompression/);
  });

  it('when it holds too many lines', async () => {
    await expectRefusal(await postBytes('1\n'.repeat(500_001)), 413, /limit of 500000/);
  });

  it('when its gzip is cut short', async () => {
    const cut = gzipSync(toNdjson(walkOf('a', 500))).subarray(0, 900);
    await expectRefusal(await postBytes(cut, { 'Content-Encoding': 'gzip' }), 400, /truncated or damaged/);
  });

  it('when it is of another type', async () => {
    await expectRefusal(await postBytes('a=b', { 'Content-Type': 'text/plain' }), 415, /found text\/plain/);
  });

  it('when the sender stops before its declared length', async () => {
    const { hostname, port } = new URL(collector.url);
    const socket = connect(Number(port), hostname);
    await once(socket, 'connect');
    const head = `POST /api/v1/events HTTP/1.1\r\nHost: ${hostname}:${port}\r\nContent-Type: application/x-ndjson\r\nContent-Length: 9999\r\n\r\n`;
    socket.end(head + toNdjson(walkOf('a', 2)));
    expect(await text(socket)).toMatch(/^HTTP\/1.1 400 .*truncated/s);
    expect((await collector.getJson('/api/v1/sessions')).items).toEqual([]);
  });
});

it('refuses sessions past the limit, and goes on recording those that are open', async () => {
  await collector.close();
  collector = await startCollector({ maxOpenSessions: 2 });
  await collector.post([joinOf('a'), joinOf('b')]);
  const refused = await collector.post([joinOf('c')]);
  expect([refused.status, refused.headers.get('retry-after')]).toEqual([429, '30']);
  expect((await collector.post(walkOf('a', 1))).status).toBe(200);
  await collector.post([{ type: 'leave', session: 'b', t: T0 + 1 }]);
  await collector.engine.sealer.seal();
  expect((await collector.post([joinOf('c')])).status).toBe(200);
});
