/** Coordinates in text that someone pasted: log lines, JSON, or cells of a spreadsheet. */

export type Space = 'grid' | 'world' | 'index';

export interface PastedLine {
  /** From 1. */
  line: number;
  /** One or two numbers for each position. */
  positions: number[][];
}

const MAX_PASTED_LINES = 20_000;
const MAX_LINE_LENGTH = 2000;
const NUMBER = String.raw`[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?`;
const NAMES: Record<Space, string[]> = { grid: ['col', 'row'], world: ['x', 'y'], index: ['index'] };
const BRACKETED = new RegExp(String.raw`[([]\s*(${NUMBER})\s*[,; ]\s*(${NUMBER})\s*(?:,\s*${NUMBER}\s*)?[)\]]`, 'gi');
const LOOSE = new RegExp(String.raw`(?<![\w.])${NUMBER}(?!\w)`, 'gi');
const CLOCK = /\d{4}-\d\d-\d\d[T ]?|\d\d?:\d\d:\d\d([.,]\d+)?Z?/g;

/** Matches `col`, `client_col` and `clientCol`, but not `protocol`. */
function namePattern(name: string): string {
  return `(?:(?<![A-Za-z])(?:${name}|${name.toUpperCase()})|${name[0].toUpperCase()}${name.slice(1)})`;
}

function zip(lists: number[][]): number[][] {
  return lists[0]
    .map((_, at) => lists.map((list) => list[at]))
    .filter((position) => !position.includes(undefined as never));
}

function positionsIn(text: string, space: Space, count: number): number[][] {
  const valuesNamed = (name: string): number[] =>
    [...text.matchAll(new RegExp(String.raw`${namePattern(name)}"?\s*[=:]\s*(${NUMBER})`, 'g'))].map(([, value]) =>
      Number(value),
    );
  const named = [NAMES[space], ...(space === 'grid' ? [NAMES.world] : [])].map((names) => zip(names.map(valuesNamed)));
  const bracketed =
    space === 'index' ? [] : [...text.matchAll(BRACKETED)].map(([, one, other]) => [Number(one), Number(other)]);
  const marked = [...(named.find(({ length }) => length > 0) ?? []), ...bracketed];
  if (marked.length > 0) return marked.slice(0, count);
  // Times and ids tend to come first.
  const size = NAMES[space].length;
  const numbers = (text.replace(CLOCK, ' ').match(LOOSE) ?? []).map(Number).slice(-size * count);
  return numbers.length < size * count
    ? []
    : Array.from({ length: count }, (_, at) => numbers.slice(at * size, (at + 1) * size));
}

function cellsOf(text: string): string[] {
  return text.split(/[\t;]/.test(text) ? /[\t;]/ : text.includes(',') ? ',' : /\s+/).map((cell) => cell.trim());
}

/** The columns of each position, if the line is a header that names them. */
function headerColumns(text: string, space: Space, count: number): number[][] | undefined {
  const cells = cellsOf(text);
  const columnsNamed = (name: string): number[] =>
    cells.flatMap((cell, at) => (new RegExp(`${namePattern(name)}"?$`).test(cell) ? at : []));
  const columns = zip(NAMES[space].map(columnsNamed)).slice(0, count);
  return columns.length === count ? columns : undefined;
}

function isServerFirst(text: string): boolean {
  return /^(?:(?!client).)*server.*client/i.test(text);
}

/**
 * Reads `count` positions from each line: by name, in brackets, under a header, or else its last numbers. Of two,
 * the client's comes first, unless the line or its header names the server first.
 */
export function readPasted(text: string, space: Space, count: 1 | 2): { lines: PastedLine[]; skipped: number[] } {
  const lines: PastedLine[] = [];
  const skipped: number[] = [];
  let header: { columns: number[][]; isSwapped: boolean } | undefined;
  for (const [at, whole] of text.split(/\r\n|\r|\n/).entries()) {
    const line = whole.slice(0, MAX_LINE_LENGTH).replaceAll('−', '-');
    if (line.trim() === '') continue;
    const columns = lines.length === 0 ? headerColumns(line, space, count) : undefined;
    if (columns) {
      header = { columns, isSwapped: isServerFirst(line) };
      continue;
    }
    // Between tabs or semicolons, a comma within a number is its decimal mark.
    const plain =
      /^[-\d,\s;]*[\t;][-\d,\s;]*$/.test(line) || (header && /[\t;]/.test(line))
        ? line.replace(/(\d),(\d)/g, '$1.$2')
        : line;
    const cells = cellsOf(plain);
    const positions =
      header?.columns.map((each) => each.map((column) => Number(cells[column] || NaN))) ??
      positionsIn(plain, space, count);
    if (positions.length < count || !positions.flat().every(Number.isFinite) || lines.length === MAX_PASTED_LINES)
      skipped.push(at + 1);
    else
      lines.push({
        line: at + 1,
        positions: (header?.isSwapped ?? isServerFirst(line)) ? positions.reverse() : positions,
      });
  }
  return { lines, skipped };
}
