import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import writeExcelFile from 'write-excel-file/node';
import { UserError } from '@/lib/model/errors';
import { findEventError } from '@/lib/model/validate-event';
import { toNdjson } from '../../support/collector';
import { joinOf, walkOf } from '../../support/walks';
import { read } from './support';

const runs = { seed: 8, numRuns: Number(process.env.FUZZ_RUNS ?? 400) };

test('a damaged file gives valid events or a message', async () => {
  const events = [joinOf('a'), ...walkOf('a', 4)];
  const csv = 'time;player;col;row\n2026-03-14 10:00:00;"a;b";1,5;2\n2026-03-14 10:00:01;c;3;4\n';
  const cells = [
    ['t', 'col', 'row'],
    [1, 2, 3],
  ].map((row) => row.map((value) => ({ value })));
  const workbook = await writeExcelFile(cells).toBuffer();
  const samples = [
    csv,
    gzipSync(csv),
    Buffer.from(csv, 'utf16le'),
    toNdjson(events),
    JSON.stringify(events, null, 1),
    workbook,
  ];
  const edits = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { maxLength: 6 });
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...samples), edits, fc.option(fc.nat(400)), async (sample, changes, cut) => {
      const bytes = Buffer.from(sample);
      for (const [at, byte] of changes) bytes[at % bytes.length] = byte;
      const outcome = await read(bytes.subarray(0, cut ?? undefined)).catch((error) => error);
      if (outcome instanceof Error) expect(outcome).toBeInstanceOf(UserError);
      else expect(outcome.events.map(findEventError).filter(Boolean)).toEqual([]);
    }),
    runs,
  );
});

test('any quoted name and any double survive a table', async () => {
  const name = fc.string({ minLength: 1, unit: fc.constantFrom(...'a,;"\t\n张é') }).map((text) => `p${text}p`);
  const double = fc.double({ noNaN: true, noDefaultInfinity: true }).map((value) => value + 0);
  await fc.assert(
    fc.asyncProperty(name, double, fc.constantFrom(',', ';', '\t'), async (player, col, delimiter) => {
      const rows = [
        ['t', 'player', 'col', 'row'],
        [0, `"${player.replaceAll('"', '""')}"`, col, 0.5],
      ];
      const { events } = await read(rows.map((row) => row.join(delimiter)).join('\r\n'));
      expect(events).toEqual([{ type: 'pos', session: player, t: 0, col, row: 0.5 }]);
    }),
    runs,
  );
});
