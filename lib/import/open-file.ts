/** Tells a file's format from its content, never from its name. */
import { UserError } from '../model/errors';
import { type ByteSource, mapPieces, type Pieces, peek, peekBytes, plainBytes, startsWith } from './bytes';
import { type ColumnOptions, Columns } from './columns';
import { RowSplitter, type TableRow } from './delimited';
import { findDelimiter } from './header';
import { jsonItemsOf } from './json-items';
import { headerOfObjects, isObject, rowsOfObjects, tryParse } from './json-rows';
import { linesOf, type TextLine } from './lines';
import { openSheet } from './sheets';
import { type TextOptions, textOf } from './text';
import { ZIP_MAGIC } from './zip';

export interface TableOptions extends TextOptions, ColumnOptions {
  /** Without it, the one of comma, semicolon, tab, bar and space that fits the rows. */
  delimiter?: string;
  /** A workbook's sheet, by name or by number from 1. */
  sheet?: string;
}

export interface TableStream {
  format: 'csv' | 'xlsx' | 'ndjson' | 'json';
  columns: Columns;
  /** Every row under the header, a bounded number at a time. */
  pages: Pieces<TableRow[]>;
  sheets?: string[];
}

export interface JsonStream {
  format: 'ndjson' | 'json';
  /** Those of the first items that are objects. */
  objects: Record<string, unknown>[];
  items: Pieces<TextLine[]>;
}

const SAMPLE_ITEMS = 2000;
const SAMPLE_PAGES = 16;
const SNIFF_LENGTH = 4096;

const FOREIGN_FORMATS: [magic: number[], advice: string][] = [
  [[0xd0, 0xcf, 0x11, 0xe0], 'an old or password-protected Excel file. Save it as xlsx or CSV'],
  [[0x28, 0xb5, 0x2f, 0xfd], 'compressed with zstd. Decompress it first'],
  [[0xfd, 0x37, 0x7a, 0x58], 'compressed with xz. Decompress it first'],
  [[0x37, 0x7a, 0xbc, 0xaf], 'a 7z archive. Unpack it first'],
  [[0x1f, 0x8b], 'gzipped twice. Decompress it first'],
];
const ARRAY_OR_SPREAD_OBJECT = /^\s*(\[\s*([{\]]|$)|\{\s*[\r\n]\s*")/;
/** As in `{"version": 1, "events": [{`. */
const WRAPPED_ARRAY =
  /^\s*\{(?:\s*"(?!type")[^"]*"\s*:\s*(?:"[^"]*"|[\w.+-]+)\s*,)*\s*"(?:events|items|data|rows|records)"\s*:\s*(?=\[)/;

export async function openFile(source: ByteSource, options: TableOptions): Promise<TableStream | JsonStream> {
  const { head, all: bytes } = await peekBytes(plainBytes(source), 4);
  const foreign = FOREIGN_FORMATS.find(([magic]) => startsWith(head, magic));
  if (foreign) {
    await bytes.return();
    throw new UserError('unsupported', `the file is ${foreign[1]}.`);
  }
  if (startsWith(head, ZIP_MAGIC)) {
    const { sheets, rows } = await openSheet(bytes, options);
    return { ...(await tableOfRows('xlsx', rows, options)), sheets };
  }
  let length = 0;
  const text = await peek(textOf(bytes, options), (piece) => {
    length += piece.length;
    return length >= SNIFF_LENGTH;
  });
  const start = text.head.join('').slice(0, SNIFF_LENGTH);
  const wrapper = WRAPPED_ARRAY.exec(start);
  const isJson = wrapper !== null || ARRAY_OR_SPREAD_OBJECT.test(start);
  const { sample, all } = await samplePages(
    isJson ? jsonItemsOf(text.all, wrapper?.[0].length ?? 0) : linesOf(text.all),
  );
  if (isJson || looksLikeNdjson(sample))
    return { format: isJson ? 'json' : 'ndjson', objects: objectsOf(sample), items: all };
  if (
    sample.filter(({ text, error }) => error || text.includes('\0')).length * 2 > sample.length &&
    start.includes('\0')
  ) {
    await all.return();
    throw new UserError('unsupported', 'the file is not text. Isotrace reads NDJSON, JSON, CSV, TSV and xlsx.');
  }
  const delimiter = options.delimiter ?? findDelimiter(sample, options);
  return tableOfRows('csv', splitRows(all, delimiter), options, delimiter);
}

export function objectsOf(lines: TextLine[]): Record<string, unknown>[] {
  return lines.map(({ text }) => (text.includes('{') ? tryParse(text) : undefined)).filter(isObject);
}

/** A log may begin with a banner or with half a line, and a file with nothing to read is no table. */
export function looksLikeNdjson(sample: TextLine[]): boolean {
  const filled = sample.filter(({ text }) => text.trim() !== '');
  const braced = filled.filter(({ text }) => text.trimStart().startsWith('{'));
  return braced.length * 2 >= filled.length || objectsOf(braced.slice(0, 100)).some((object) => 'type' in object);
}

export function tableOfJson({ format, objects, items }: JsonStream, options: TableOptions): TableStream {
  const header = headerOfObjects(objects);
  const sample = objects.map((object, at) => ({ line: at + 1, text: JSON.stringify(object) }));
  const columns = new Columns(rowsOfObjects(sample, header), { ...options, header });
  return { format, columns, pages: mapPieces(items, (page) => rowsOfObjects(page, header)) };
}

async function* splitRows(lines: Pieces<TextLine[]>, delimiter: string): Pieces<TableRow[]> {
  const splitter = new RowSplitter(delimiter);
  for await (const page of lines) yield splitter.push(page);
  yield splitter.end();
}

async function samplePages<Item>(pages: Pieces<Item[]>): Promise<{ sample: Item[]; all: Pieces<Item[]> }> {
  let itemCount = 0;
  let pageCount = 0;
  const { head, all } = await peek(pages, ({ length }) => {
    itemCount += length;
    pageCount += Math.sign(length);
    return itemCount >= SAMPLE_ITEMS || (pageCount >= SAMPLE_PAGES && itemCount >= 100);
  });
  return { sample: head.flat().slice(0, SAMPLE_ITEMS), all };
}

async function tableOfRows(
  format: TableStream['format'],
  rows: Pieces<TableRow[]>,
  options: TableOptions,
  delimiter?: string,
): Promise<TableStream> {
  const { sample, all } = await samplePages(rows);
  try {
    const columns = new Columns(sample, options, delimiter);
    return { format, columns, pages: mapPieces(all, (page) => columns.dataRows(page)) };
  } catch (error) {
    await all.return();
    throw error;
  }
}
