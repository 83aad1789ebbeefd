/** What diagnosis needs to know of the world round a session, and how an audit plugs in. */
import type { GridBox } from '../geometry/box';
import type { Ground } from '../map/ground';
import type { JoinEvent } from '../model/events';
import type { Cause, Evidence, FindingKind } from '../model/finding';
import type { TimeRange } from '../model/page';
import type { Rows } from '../wire/rows';
import type { Sketch } from './audits/sketch';

/** A session is on this map from `since` on. */
export interface Stay {
  since: number;
  map: string;
  instance?: string;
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
  mapAt(t: number): Stay;
  groundAt(t: number): Ground;
  /** How many sessions this server had during `context`. */
  crowdSize(): Promise<number>;
  /** The other sessions of this server whose path during `context` has a bounding box that meets this one. */
  neighbours(box: GridBox): Promise<JoinEvent[]>;
  /** Another session's rows over `context`, with its standing rows. Cached. */
  rowsOf(session: string): Promise<Rows>;
  /** Its outline over `context`, which is small enough to be cached for a whole crowd. */
  sketchOf(session: string): Promise<Sketch>;
  /** Makes other sessions' late events bring the audit back. The four above call it. */
  dependOnNeighbours(): void;
}

/** A function of stored events and maps alone. It runs for each session-minute, so it must return at once when idle. */
export type Audit = (input: AuditInput) => Promise<Note[]>;
