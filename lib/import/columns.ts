import { UserError } from '../model/errors';
import type { TableRow } from './delimited';
import { Ambiguity, LineError, quoted } from './errors';
import { columnKey, filledWidth, findHeader, type HeaderOptions } from './header';
import { type DecimalMark, isBlank, isPlainNumber, parseNumber, provenMark } from './numbers';

export interface ColumnOptions extends HeaderOptions {
  /** Without it, the mark is taken from the numbers that prove it. */
  decimal?: DecimalMark;
  /** The columns' names, where they do not stand in a row. */
  header?: string[];
}

/** What a table's first rows tell: its header, and how to read the cells under it. */
export class Columns {
  /** Trimmed, and otherwise as in the file. */
  readonly header: string[];
  /** From 1; 0 when the table has no header. */
  readonly headerLine: number;
  /** The first rows under the header. */
  readonly sample: TableRow[];
  private readonly marks: (DecimalMark | undefined)[];
  private readonly markOfPoints: DecimalMark | undefined;
  private readonly decimal: DecimalMark | undefined;
  /** A row may leave out its last cells only in a table whose rows do so as a habit. */
  private readonly leastWidth: number;

  constructor(
    firstRows: TableRow[],
    options: ColumnOptions,
    /** `undefined` for a table that is not text, such as a workbook. */
    readonly delimiter?: string,
  ) {
    const found = options.header ? { line: 0, cells: options.header } : findHeader(firstRows, options);
    if (!found && options.headerLine) {
      throw new UserError('bad-input', `line ${options.headerLine} is empty, or too far down to be the header`);
    }
    const width = firstRows.find(({ cells }) => filledWidth(cells) > 1)?.cells.length ?? 0;
    this.header = found?.cells.map((cell) => cell.trim()) ?? Array.from({ length: width }, (_, at) => `${at + 1}`);
    this.headerLine = found?.line ?? 0;
    this.leastWidth = 0;
    const widths = this.dataRows(firstRows).flatMap(({ cells, error }) => (error ? [] : cells.length));
    const namedWidth = filledWidth(this.header);
    const isRagged = widths.filter((rowWidth) => rowWidth < namedWidth).length > Math.max(1, widths.length / 10);
    this.leastWidth = isRagged || delimiter === undefined ? 0 : namedWidth;
    this.sample = this.dataRows(firstRows);

    this.decimal = options.decimal;
    const proven = this.header.map((_, column) =>
      soleMark(this.sample.map((row) => provenMark(this.text(row, column)))),
    );
    const tableMark = soleMark(proven);
    this.marks = proven.map((mark) => mark ?? tableMark);
    // Only where semicolons divide the cells is 1.234 likely to be a thousand and more.
    this.markOfPoints = delimiter === ';' ? undefined : '.';
  }

  /** The place of the first of these names that the header has, whatever its case, spaces and punctuation. */
  columnOf(...names: string[]): number | undefined {
    const keys = this.header.map(columnKey);
    for (const name of names) {
      const exact = this.header.indexOf(name);
      const column = exact >= 0 || columnKey(name) === '' ? exact : keys.indexOf(columnKey(name));
      if (column >= 0) return column;
    }
    return undefined;
  }

  /** Trimmed; empty where the row or the table has no such column. */
  text(row: TableRow, column: number | undefined): string {
    return column === undefined ? '' : (row.cells[column]?.trim() ?? '');
  }

  /**
   * `undefined` for a blank cell. "nan" and "inf" give those values.
   * Throws a `LineError` for any other text, and an `Ambiguity` for a 1,234 that nothing settles.
   */
  number(row: TableRow, column: number | undefined): number | undefined {
    const cell = this.text(row, column);
    if (column === undefined || cell === '') return undefined;
    const known = this.decimal ?? this.marks[column];
    if (known !== ',' && (known ?? this.markOfPoints) && isPlainNumber(cell)) return Number(cell);
    if (isBlank(cell)) return undefined;
    const withPoint = this.decimal === ',' ? undefined : parseNumber(cell, '.');
    const withComma = this.decimal === '.' ? undefined : parseNumber(cell, ',');
    if (withPoint === undefined || withComma === undefined || Object.is(withPoint, withComma)) {
      const value = withPoint ?? withComma;
      if (value !== undefined) return value;
      throw new LineError(row.line, `${quoted(this.header[column])} must be a number, found ${quoted(cell)}`);
    }
    if (known) return known === '.' ? withPoint : withComma;
    const question = `${quoted(cell)} under ${quoted(this.header[column])} may be ${withPoint} or ${withComma}.`;
    throw new Ambiguity(row.line, question, 'decimal', '--decimal point or --decimal comma');
  }

  /** Leaves out titles, empty rows, comments and repeats of the header, and marks the rows that do not fit it. */
  dataRows(rows: TableRow[]): TableRow[] {
    const { header } = this;
    const kept: TableRow[] = [];
    for (const row of rows) {
      const { line, cells, error } = row;
      if (line <= this.headerLine) continue;
      const width = filledWidth(cells);
      if (!error && (width === 0 || this.isHeader(cells))) continue;
      const isMisfit = !error && (width > header.length || cells.length < this.leastWidth);
      if ((isMisfit || width === 1) && /^\s*(#|\/\/)/.test(cells[0])) continue;
      const found = width > header.length ? width : cells.length;
      kept.push(isMisfit ? { line, cells: [], error: `expected ${header.length} cells, found ${found}` } : row);
    }
    return kept;
  }

  private isHeader(cells: string[]): boolean {
    return this.headerLine > 0 && this.header.every((name, column) => name === (cells[column] ?? '').trim());
  }
}

function soleMark(marks: (DecimalMark | undefined)[]): DecimalMark | undefined {
  if (marks.includes('.') === marks.includes(',')) return undefined;
  return marks.includes('.') ? '.' : ',';
}
