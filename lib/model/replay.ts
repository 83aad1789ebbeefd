import type { JoinEvent, MarkEvent } from './events';
import type { Finding } from './finding';
import type { TimeRange } from './page';
import type { Session } from './session';

/** Somewhere to watch without choosing a player. */
export interface Place {
  map: string;
  /** Without it, the server that has the most sessions there. */
  server?: string;
  instance?: string;
  /** Without a centre, the whole map. */
  col?: number;
  row?: number;
}

export const MAX_CLIP_MS = 10 * 60_000;
export const MAX_BOOKMARK_NOTE_LENGTH = 2000;

/** What a replay follows. */
export type Subject = { session: string } | Place;

/** What a window tells of each session in it. */
export interface Actor extends TimeRange {
  id: string;
  join: JoinEvent | null;
}

/** A stretch that was not recorded. Without `session` it holds for the whole server. */
export interface RecordingGap extends TimeRange {
  session?: string;
  /** `skipped`: the agent was told to record this session only round its corrections. */
  reason: 'lost' | 'skipped' | 'damaged';
}

/** The extent and setting of what a replay follows. */
export interface Outline extends TimeRange {
  session: Session | null;
  /** For a place: that place, with its server settled. */
  place: Place | null;
  live: boolean;
  /** The first moment that is still stored, where retention has taken what came before. */
  storedFrom: number;
  tickRate: number | null;
  findings: Finding[];
  /** There are more findings than one outline carries; those nearest in time are given. */
  hasMoreFindings: boolean;
  marks: MarkEvent[];
}

export interface Bookmark extends TimeRange {
  id: number;
  t: number;
  note: string;
  session: string | null;
  /** The player's name or the map's, when the bookmark was made. */
  label: string;
  /** The replay's query string: subject, time, camera and layers. */
  view: string;
  author: string;
  createdAt: number;
}

/** `sessionName` is the name in the `join` of the mark's session. */
export type ListedMark = MarkEvent & { sessionName?: string };

/** A session that a search by name and rough time led to. */
export interface Sighting {
  session: Session;
  /** The moment of the session that is nearest to the time asked for. */
  t: number;
  /** How far that is from the time asked for; 0 when the session covers it. */
  offMs: number;
  /** Nearest first. */
  findings: Finding[];
  marks: MarkEvent[];
}

export interface ClientLogInfo {
  fileName: string;
  frames: number;
  author: string;
  attachedAt: number;
}

export interface ClipRequest extends TimeRange {
  session: string;
  /** The moment to open at. */
  t?: number;
  /** Replaces names, player and session ids, and drops marks' texts and unknown fields. */
  removeNames?: boolean;
}

export interface OpenedClip {
  session: string;
  t: number;
  events: number;
  findings: number;
  /** False when this very clip had been opened here before, so that nothing was stored. */
  isNew: boolean;
  /** The replay's address within the dashboard. */
  path: string;
}
