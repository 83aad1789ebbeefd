/** The reasons for which CSV and xlsx have readers of their own, where a library would be the first choice. */
import { parse } from 'csv-parse/sync';
import fc from 'fast-check';
import { strToU8, unzipSync, zipSync } from 'fflate';
import { expect, test } from 'vitest';
import writeExcelFile from 'write-excel-file/node';
import { RowSplitter } from '@/lib/import/delimited';
import { fileWith } from '../../server/import/support';
import { runCli } from '../../support/cli';
import { temporaryFolder } from '../../support/temporary-folder';

function rowsOf(csv) {
  const splitter = new RowSplitter(',');
  const rows = splitter.push(csv.split('\n').map((text, index) => ({ line: index + 1, text })));
  return [...rows, ...splitter.end()].flatMap(({ cells, error }) => (error ? [] : [cells]));
}

test('well-formed CSV reads as csv-parse reads it', () => {
  const cell = fc.string({ unit: fc.constantFrom('a', '张', ' ', ',', '"', '\n'), maxLength: 6 });
  const table = fc.array(fc.array(cell, { minLength: 3, maxLength: 3 }), { minLength: 1, maxLength: 5 });
  const written = (text) => (/[",\n]|^ /.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
  fc.assert(
    fc.property(table, (rows) => {
      const csv = rows.map((cells) => cells.map(written).join(',')).join('\n');
      expect(rowsOf(csv)).toEqual(parse(csv));
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test('a stray quote costs its own line, where csv-parse at its most lenient loses all that follows', () => {
  const lines = Array.from({ length: 100 }, (_, t) => (t === 10 ? '10,"cut short' : `${t},1,2`));
  const lenient = { relax_quotes: true, relax_column_count: true, skip_records_with_error: true };
  expect(parse(lines.join('\n'), lenient)).toHaveLength(10);
  expect(rowsOf(lines.join('\n'))).toHaveLength(99);
});

test('a sheet is read within a heap that is smaller than its XML', async () => {
  const [rowCount, heapMb] = [60_000, 64];
  const parts = unzipSync(await writeExcelFile([['t', 'col', 'row'].map((value) => ({ value }))]).toBuffer());
  const formula = `<f>${'0+'.repeat(200)}0</f>`;
  const rowOf = (t) => `<row>${[t, t % 50, 2].map((value) => `<c>${formula}<v>${value}</v></c>`).join('')}</row>`;
  const rows = Array.from({ length: rowCount }, (_, index) => rowOf(index * 50)).join('');
  const sheet = 'xl/worksheets/sheet1.xml';
  parts[sheet] = strToU8(Buffer.from(parts[sheet]).toString().replace('</sheetData>', `${rows}</sheetData>`));
  expect(parts[sheet].length).toBeGreaterThan(heapMb * 2 ** 20);

  const args = ['import', fileWith(zipSync(parts, { level: 1 })), '--dry-run', '--json', '--data', temporaryFolder()];
  const { stdout } = await runCli(args, { nodeArgs: [`--max-old-space-size=${heapMb}`] });
  expect(JSON.parse(stdout)).toMatchObject([{ eventsByType: { pos: rowCount }, rejectedCount: 0 }]);
});
