/** The one reader of tables: bytes in, a header and numbered rows out. */
import { UserError } from '../model/errors';
import { type ByteSource, type Pieces, peek, plainBytes } from './bytes';
import { type ColumnOptions, Columns } from './columns';
import { RowSplitter, type TableRow } from './delimited';
import { findDelimiter } from './header';
import { linesOf, type TextLine } from './lines';
import { type TextOptions, textOf } from './text';

export type { TableRow };

export interface TableOptions extends TextOptions, ColumnOptions {
  /** Without it, the one of comma, semicolon, tab, bar and space that fits the rows. */
  delimiter?: string;
  /** A workbook's sheet, by name or by number from 1. */
  sheet?: string;
}

export interface TableStream {
  columns: Columns;
  /** Every row under the header, a bounded number at a time. */
  pages: Pieces<TableRow[]>;
}

export interface Table {
  columns: Columns;
  rows: TableRow[];
}

const SAMPLE_LINES = 2000;
const SAMPLE_PAGES = 16;
const DEFAULT_MAX_ROWS = 1_000_000;

/** Reads a table of any length in bounded memory. */
export async function openTable(source: ByteSource, options: TableOptions = {}): Promise<TableStream> {
  return tableOfLines(linesOf(textOf(plainBytes(source), options)), options);
}

/** Reads a whole table into memory. */
export async function readTable(source: ByteSource, options: TableOptions & { maxRows?: number } = {}): Promise<Table> {
  const { maxRows = DEFAULT_MAX_ROWS } = options;
  const { columns, pages } = await openTable(source, options);
  const rows: TableRow[] = [];
  for await (const page of pages) {
    for (const row of page) rows.push(row);
    if (rows.length > maxRows) throw new UserError('too-large', `the table has more than ${maxRows} rows`);
  }
  return { columns, rows };
}

async function samplePages<Item>(pages: Pieces<Item[]>): Promise<{ sample: Item[]; all: Pieces<Item[]> }> {
  let itemCount = 0;
  let pageCount = 0;
  const { head, all } = await peek(pages, ({ length }) => {
    itemCount += length;
    pageCount += Math.sign(length);
    return itemCount >= SAMPLE_LINES || (pageCount >= SAMPLE_PAGES && itemCount >= 100);
  });
  return { sample: head.flat().slice(0, SAMPLE_LINES), all };
}

export async function tableOfLines(lines: Pieces<TextLine[]>, options: TableOptions): Promise<TableStream> {
  const { sample, all } = await samplePages(lines);
  const delimiter = options.delimiter ?? findDelimiter(sample, options);
  async function* rows(): Pieces<TableRow[]> {
    const splitter = new RowSplitter(delimiter);
    for await (const page of all) yield splitter.push(page);
    yield splitter.end();
  }
  return tableOfRows(rows(), options, delimiter);
}

export async function tableOfRows(
  rows: Pieces<TableRow[]>,
  options: TableOptions,
  delimiter?: string,
): Promise<TableStream> {
  const { sample, all } = await samplePages(rows);
  const columns = new Columns(sample, options, delimiter);
  async function* pages(): Pieces<TableRow[]> {
    for await (const page of all) yield columns.dataRows(page);
  }
  return { columns, pages: pages() };
}
