/** A frame diff as a spreadsheet. */
import type { FrameDiff, Side } from './compare';
import type { CellValue } from './frame-log';

interface SheetCell {
  value: CellValue;
  isDiffering?: boolean;
}

const SIDES: Side[] = ['client', 'server'];
const HIGHLIGHT = { backgroundColor: '#FFD9CC', textColor: '#8A1F00' };

function headerOf(diff: FrameDiff): string[] {
  const sides = SIDES.flatMap((side) => diff.columns.map((column) => `${side} ${column}`));
  return ['frame', 'client frame', ...sides, 'gap in tiles', 'differs in'];
}

function cellsOf(diff: FrameDiff, row: number): SheetCell[] {
  const lacking = SIDES.find((side) => !diff.has(side, row));
  const sides = SIDES.flatMap((side) =>
    diff.columns.map((_, column) => ({ value: diff.value(side, row, column), isDiffering: diff.differs(row, column) })),
  );
  return [
    { value: diff.frames[row] },
    { value: diff.client.frames[diff.places.client[row]] },
    ...sides,
    { value: lacking ? undefined : diff.gapTiles(row) },
    { value: lacking ? `no ${lacking} row` : diff.differingColumns(row).join(' ') || undefined },
  ];
}

/** A spreadsheet runs text that begins like a formula, unless an apostrophe stands before it. */
function csvCell(value: CellValue): string {
  if (typeof value !== 'string') return String(value ?? '');
  const text = /^\s*[=+\-@＝＋－＠]|^[\t\r]/.test(value) ? `'${value}` : value;
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** With a byte order mark, without which Excel misreads anything but ASCII. */
export function csvOfDiff(diff: FrameDiff): string {
  const lines = [headerOf(diff).map(csvCell).join(',')];
  for (let row = 0; row < diff.length; row++) {
    lines.push(
      cellsOf(diff, row)
        .map(({ value }) => csvCell(value))
        .join(','),
    );
  }
  return `\uFEFF${lines.join('\r\n')}\r\n`;
}

/** Differing cells are highlighted. Text is stored as text, and never as a formula. */
export async function xlsxOfDiff(diff: FrameDiff): Promise<Blob> {
  const { default: writeXlsxFile } = await import('write-excel-file/universal');
  const header = headerOf(diff);
  const rows = Array.from({ length: diff.length }, (_, row) =>
    cellsOf(diff, row).map(({ value, isDiffering }) => {
      if (value === undefined || value === null) return null;
      const storable = typeof value === 'number' && !Number.isFinite(value) ? String(value) : value;
      return isDiffering ? { value: storable, ...HIGHLIGHT } : storable;
    }),
  );
  return writeXlsxFile([header.map((value) => ({ value, fontWeight: 'bold' as const })), ...rows], {
    sheet: 'Frame diff',
    stickyRowsCount: 1,
    columns: header.map(({ length }) => ({ width: Math.max(12, length + 2) })),
  }).toBlob();
}
