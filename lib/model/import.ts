import type { EventType, GameEvent, Rejection } from './events';

export const TIME_UNITS = ['ms', 's', 'us', 'ns', 'excel'] as const;
export type TimeUnit = (typeof TIME_UNITS)[number];
export type DateOrder = 'dmy' | 'mdy' | 'ymd';
export type ImportFormat = 'ndjson' | 'json' | 'csv' | 'xlsx' | 'clip';

/** How to read a file. Each is a flag of `isotrace import`, and a query parameter of its routes. */
export interface ImportOptions {
  encoding?: string;
  delimiter?: string;
  decimal?: '.' | ',';
  headerLine?: number;
  sheet?: string;
  /** Pairs of a field and the column that holds it. An empty column leaves the field out. */
  columns?: [field: string, column: string][];
  unitsPerTile?: number;
  fixedPoint?: number;
  tile?: { tileWidth: number; tileHeight: number };
  indexWidth?: number;
  timeUnit?: TimeUnit;
  timeZone?: string;
  dateOrder?: DateOrder;
  /** Unix milliseconds, added to times that count from the start of a recording. */
  start?: number;
  tickRate?: number;
  speed?: number;
  player?: string;
  server?: string;
  map?: string;
  /** Goes before every session and server id, to keep a recording apart from another with the same ids. */
  prefix?: string;
  /** The file continues the stored sessions of the same ids, whatever speaks against it. */
  merge?: boolean;
  dryRun?: boolean;
}

export interface ImportProgress {
  stage: 'reading' | 'waiting' | 'comparing' | 'storing' | 'diagnosing';
  /** Bytes while reading, and events after that. */
  done: number;
  total?: number;
}

export interface ImportReport {
  format: ImportFormat;
  dryRun: boolean;
  /** Valid events in the file: those that are new, and those that the store had already. */
  events: number;
  stored: number;
  alreadyStored: number;
  eventsByType: Partial<Record<EventType, number>>;
  sessionCount: number;
  /** The first few, by their stored ids. */
  sessions: string[];
  start: number | null;
  end: number | null;
  rejectedCount: number;
  /** The first few. */
  rejected: Rejection[];
  /** Why the file could not be read to its end. What came before was kept. */
  brokenOff?: string;
  /** What was assumed. */
  notes: string[];
  /** For a table: each field in use, with its column. */
  columns?: [field: string, column: string][];
  /** For a clip: where it replays. */
  path?: string;
}

/** What stops an import, with the option that settles it where there is one. */
export interface ImportQuestion {
  message: string;
  option?: string;
}

export interface ImportPreview {
  format: ImportFormat;
  table?: {
    header: string[];
    rows: { line: number; cells: string[] }[];
    /** Each field in use, with its place in the header. */
    columns: { field: string; column: number }[];
    sheets?: string[];
  };
  events: GameEvent[];
  rejected: Rejection[];
  notes: string[];
  question?: ImportQuestion;
}

/** One line of the answer to an upload. The last is a report or a question. */
export type ImportMessage = { progress: ImportProgress } | { report: ImportReport } | { question: ImportQuestion };
