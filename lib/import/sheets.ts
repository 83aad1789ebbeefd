import { UserError } from '../model/errors';
import type { Pieces } from './bytes';
import type { TableRow } from './delimited';
import { Ambiguity, quoted } from './errors';
import { columnKey } from './header';
import { ScratchFile } from './scratch-file';
import { Workbook } from './workbook';

const MAX_WORKBOOK_BYTES = 2 ** 31;
const ROWS_LOOKED_AT = 50;

interface SheetOptions {
  sheet?: string;
  expect?: readonly string[];
  onNote?: (note: string) => void;
}

/** The rows of the chosen sheet, or of the only one that holds such a table. */
export async function openSheet(
  bytes: Pieces<Uint8Array>,
  options: SheetOptions,
): Promise<{ sheets: string[]; rows: Pieces<TableRow[]> }> {
  // A zip archive is read from its end, so a stream must be kept.
  const file = new ScratchFile();
  try {
    for await (const piece of bytes) {
      file.append(piece);
      if (file.length > MAX_WORKBOOK_BYTES)
        throw new UserError('too-large', 'the workbook is over 2 GiB. Save it as CSV.');
    }
    const workbook = await Workbook.open(file);
    const { part } = await chooseSheet(workbook, options);
    async function* rows(): Pieces<TableRow[]> {
      try {
        yield* workbook.rows(part);
      } finally {
        file.close();
      }
    }
    return { sheets: workbook.sheets.map(({ name }) => name), rows: rows() };
  } catch (error) {
    file.close();
    throw error;
  }
}

async function chooseSheet(
  workbook: Workbook,
  { sheet, expect = [], onNote }: SheetOptions,
): Promise<{ part: string }> {
  const { sheets } = workbook;
  const listOf = (some: typeof sheets): string => some.map(({ name }) => quoted(name)).join(', ');
  if (sheet !== undefined) {
    const named = sheets.find(({ name }) => name.toLowerCase() === sheet.toLowerCase()) ?? sheets[Number(sheet) - 1];
    if (named) return named;
    throw new Ambiguity(
      1,
      `there is no sheet ${quoted(sheet)}; the sheets are ${listOf(sheets)}.`,
      'sheet',
      '--sheet NAME',
    );
  }
  if (sheets.length === 1) return sheets[0];
  const expected = new Set(expect.map(columnKey));
  const ranks: number[] = [];
  for (const { part, isHidden } of sheets) {
    const rows: TableRow[] = [];
    for await (const page of workbook.rows(part))
      if (rows.push(...page.slice(0, ROWS_LOOKED_AT)) >= ROWS_LOOKED_AT) break;
    const hasHeader = rows.some(({ cells }) => cells.filter((cell) => expected.has(columnKey(cell))).length > 1);
    const isTable = rows.filter(({ cells }) => cells.length > 1).length > 1;
    ranks.push(Number(hasHeader) * 4 + Number(isTable) * 2 + Number(!isHidden));
  }
  const best = sheets.filter((_, place) => ranks[place] === Math.max(...ranks));
  if (best.length > 1 && Math.max(...ranks) > 1) {
    throw new Ambiguity(1, `the sheets ${listOf(best)} each hold a table.`, 'sheet', '--sheet NAME');
  }
  onNote?.(`The sheet ${quoted(best[0].name)} was read. For another, give --sheet.`);
  return best[0];
}
