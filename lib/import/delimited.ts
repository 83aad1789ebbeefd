/** Lines to cells. In csv-parse one stray quote swallows the rest of a log; here it costs one line. */
import { MAX_LINE_BYTES } from '../model/limits';
import type { TextLine } from './lines';

/** A row that cannot be read has an `error`, and no cells. `line` is where it begins, from 1. */
export interface TableRow {
  line: number;
  cells: string[];
  error?: string;
}

/** A space stands for any run of white space. */
export const DELIMITERS = [',', ';', '\t', '|', ' '];

const MAX_LINES_IN_ROW = 32;
const OPEN_QUOTE = 'a quote opens a cell and nothing closes it';

/** Gives `undefined` while a quote is still open. */
export function splitCells(text: string, delimiter: string): string[] | undefined {
  const isSpaced = delimiter === ' ';
  if (!text.includes('"')) return isSpaced ? text.trim().split(/\s+/) : text.split(delimiter);
  const row = isSpaced ? text.trim() : text;
  const cells: string[] = [];
  for (let at = 0; at <= row.length; at++) {
    while (row[at] === ' ') at++;
    let cell = '';
    const isQuoted = row[at] === '"';
    while (row[at] === '"') {
      const close = row.indexOf('"', at + 1);
      if (close < 0) return undefined;
      cell += row.slice(at + 1, row[close + 1] === '"' ? close + 1 : close);
      at = close + 1;
    }
    const next = row.indexOf(delimiter, at);
    const end = next < 0 ? row.length : next;
    const rest = row.slice(at, end);
    // A quote from a later row must not pass for the end of this one.
    if (isQuoted && cell.includes('\n') && rest.trim() !== '') return undefined;
    cells.push(cell + rest);
    at = end;
  }
  return cells;
}

export class RowSplitter {
  /** The lines of a row whose quote is still open. */
  private open: TextLine[] = [];

  constructor(private readonly delimiter: string) {}

  push(lines: TextLine[], rows: TableRow[] = []): TableRow[] {
    for (const next of lines) {
      if (this.open.length > 0) {
        this.continueRow(next, rows);
      } else if (next.error) {
        rows.push({ line: next.line, cells: [], error: next.error });
      } else if (next.text !== '') {
        const cells = splitCells(next.text, this.delimiter);
        if (cells) rows.push({ line: next.line, cells });
        else this.open = [next];
      }
    }
    return rows;
  }

  end(): TableRow[] {
    const rows: TableRow[] = [];
    while (this.open.length > 0) this.giveUp(rows);
    return rows;
  }

  private continueRow(next: TextLine, rows: TableRow[]): void {
    this.open.push(next);
    const text = next.text.includes('"') ? this.open.map((part) => part.text).join('\n') : '';
    const cells = text === '' ? undefined : splitCells(text, this.delimiter);
    if (cells) {
      rows.push({ line: this.open[0].line, cells });
      this.open = [];
    } else if (next.error || this.open.length >= MAX_LINES_IN_ROW || text.length > MAX_LINE_BYTES) {
      this.giveUp(rows);
    }
  }

  private giveUp(rows: TableRow[]): void {
    const [first, ...later] = this.open;
    this.open = [];
    rows.push({ line: first.line, cells: [], error: OPEN_QUOTE });
    this.push(later, rows);
  }
}
