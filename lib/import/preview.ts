/** What an import would make of a file's first rows. */
import { UserError } from '../model/errors';
import type { GameEvent } from '../model/events';
import type { ImportOptions, ImportPreview, ImportQuestion } from '../model/import';
import { findEventError } from '../model/validate-event';
import type { ByteSource } from './bytes';
import { LineError } from './errors';
import { Mapping } from './mapping';
import type { JsonStream, TableStream } from './open-file';
import { LineBatcher, openLog } from './read-events';
import { TableEvents } from './table-events';
import type { ReadOptions } from './times';

const SHOWN_ROWS = 8;

export function questionOf(error: unknown): ImportQuestion {
  if (!(error instanceof UserError)) throw error;
  return { message: error.message, option: (error as { option?: string }).option };
}

/** The bytes may be just the file's beginning, unless it is a workbook. */
export async function previewOf(source: ByteSource, given: ImportOptions): Promise<ImportPreview> {
  const preview: ImportPreview = { format: 'csv', events: [], rejected: [], notes: [] };
  const options = { ...given, onNote: (note: string) => void preview.notes.push(note) };
  try {
    const log = await openLog(source, options);
    preview.format = log.format;
    await ('columns' in log ? previewTable(log, options, preview) : previewEvents(log, preview));
  } catch (error) {
    preview.question = questionOf(error);
  }
  return preview;
}

async function previewEvents({ items, objects }: JsonStream, preview: ImportPreview): Promise<void> {
  preview.events = objects.filter((object) => !findEventError(object)).slice(0, SHOWN_ROWS) as unknown as GameEvent[];
  const batcher = new LineBatcher();
  for await (const page of items) {
    batcher.add(page);
    break;
  }
  preview.rejected = batcher.take().result.rejected.slice(0, SHOWN_ROWS);
}

async function previewTable(
  { columns, pages, sheets }: TableStream,
  options: ReadOptions,
  preview: ImportPreview,
): Promise<void> {
  await pages.return();
  const rows = columns.sample.filter((row) => !row.error).slice(0, SHOWN_ROWS);
  preview.table = { header: columns.header, rows, columns: [], sheets };
  const mapping = new Mapping(columns, options.columns);
  preview.table.columns = [...mapping].map(([field, column]) => ({ field, column }));
  const table = new TableEvents(columns, mapping, options);
  for (const row of columns.sample) {
    try {
      const events = table.eventsOf(row);
      preview.events.push(...events.slice(0, SHOWN_ROWS - preview.events.length));
    } catch (error) {
      if (!(error instanceof LineError)) throw error;
      if (preview.rejected.length < SHOWN_ROWS) preview.rejected.push({ line: error.line, error: error.reason });
    }
  }
}
