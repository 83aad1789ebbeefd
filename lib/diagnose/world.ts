/** What diagnosis needs to know of maps, and how an audit of its own plugs in. */
import type { TileSize } from '../geometry/transforms';
import type { JoinEvent } from '../model/events';
import type { Cause, Evidence, FindingKind } from '../model/finding';
import type { TimeRange } from '../model/page';
import type { Rows } from '../wire/rows';

export interface MapPlace {
  map: string;
  server: string;
  instance?: string;
}

export interface GroundGeometry extends TileSize {
  indexWidth: number;
}

/** One map as one server and instance had it, over the range that was asked for. */
export interface Ground {
  /** `undefined` before the map was declared. */
  geometryAt(t: number): GroundGeometry | undefined;
  /** Fractions allowed. True where the map was not declared. It is called for every sample. */
  isInside(col: number, row: number, t: number): boolean;
  /** For a whole tile: terrain, and objects as they stood. Absent where nothing blocks. */
  isBlocked?(col: number, row: number, t: number): boolean;
}

/** Something wrong that needs no further judging. Notes of one kind and key that lie close become one finding. */
export interface Note extends TimeRange {
  kind: FindingKind;
  /** Keeps unrelated notes of one kind apart. */
  key?: string;
  cause: Cause;
  summary: string;
  evidence: Evidence;
  place: [number, number] | null;
  peak: number;
  /** Of the notes that merge, the strongest with a known cause speaks for all. */
  strength: number;
}

export interface AuditInput {
  session: string;
  join: JoinEvent;
  /** Report what happens from `start` up to, not including, `end`. */
  window: TimeRange;
  /** What `rows` covers: the window, with some time before and after. */
  context: TimeRange;
  /** The session's standing rows, then its events in `context`. */
  rows: Rows;
  /** Where the recording was lost. Conclude nothing across these. */
  gaps: TimeRange[];
  /** Another session's rows over `context`, with its standing rows. Cached. */
  rowsOf(session: string): Promise<Rows>;
  /** Call it when the result rests on other sessions, so that their late events bring the audit back. */
  dependOnNeighbours(): void;
}

/** A function of stored events and maps alone. It runs for each session-minute, so it must return at once when idle. */
export type Audit = (input: AuditInput) => Promise<Note[]>;
