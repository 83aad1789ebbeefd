import type { ByteSource } from '../../import/bytes';
import type { Columns } from '../../import/columns';
import { LineError, quoted } from '../../import/errors';
import { openTable, type TableOptions, type TableRow } from '../../import/table';
import { UserError } from '../../model/errors';
import { type CellValue, describeMissing, type FrameLog, type FrameRecord, frameLogOf } from './frame-log';

const MAX_LOG_FRAMES = 1_000_000;

const NAMES = {
  frame: ['frame', 'clientFrame', 'serverFrame', 'tick'],
  col: ['col', 'column'],
  row: ['row'],
};
/** These differ between two sides by their nature, or say only whose log it is. */
const NEVER_COMPARED = ['t', 'tMs', 'time', 'timestamp', 'clientT', 'seq', 'type', 'side', 'session', 'rttMs'];

/** Reads a table with `frame`, `col` and `row`. Any other column is one of the game's own values. */
export async function readFrameLog(source: ByteSource, name: string, options: TableOptions = {}): Promise<FrameLog> {
  try {
    const log = frameLogOf(await readRecords(source, options), name);
    log.notes.push(...describeMissing(log, name));
    return log;
  } catch (error) {
    throw error instanceof UserError ? new UserError(error.code, `${name}: ${error.message}`) : error;
  }
}

async function readRecords(source: ByteSource, options: TableOptions): Promise<FrameRecord[]> {
  const { columns, pages } = await openTable(source, { ...options, expect: Object.keys(NAMES) });
  const places = Object.entries(NAMES).map(([field, names]) => {
    const place = columns.columnOf(...names);
    if (place !== undefined) return place;
    const found = columns.headerLine > 0 ? columns.header.slice(0, 12).map(quoted).join(', ') : 'no header';
    throw new UserError('bad-input', `there is no column "${field}". Expected frame, col and row; found ${found}.`);
  });
  const skipped = new Set([...places, ...NEVER_COMPARED.map((field) => columns.columnOf(field))]);
  const others = [...columns.header.entries()].filter(([place, field]) => field !== '' && !skipped.has(place));

  const records: FrameRecord[] = [];
  for await (const page of pages) {
    for (const line of page) {
      if (line.error) throw new LineError(line.line, line.error);
      const [frame, col, row] = places.map((place) => {
        const value = columns.number(line, place);
        if (value === undefined) throw new LineError(line.line, `${quoted(columns.header[place])} is empty`);
        return value;
      });
      if (!Number.isSafeInteger(frame)) throw new LineError(line.line, `a frame is a whole number, found ${frame}`);
      const data = Object.fromEntries(others.map(([place, field]) => [field, cellOf(columns, line, place)]));
      records.push({ frame, col, row, data });
    }
    if (records.length > MAX_LOG_FRAMES) throw new UserError('too-large', `it has over ${MAX_LOG_FRAMES} frames`);
  }
  if (records.length === 0) throw new UserError('bad-input', 'it has a header and no frames');
  return records;
}

function cellOf(columns: Columns, line: TableRow, place: number): CellValue {
  const text = columns.text(line, place);
  if (/^(true|false)$/i.test(text)) return text.length === 'true'.length;
  if (!/^[-+−.,]?\d/.test(text)) return text || undefined;
  try {
    return columns.number(line, place);
  } catch (error) {
    if (error instanceof LineError) return text;
    throw error;
  }
}
