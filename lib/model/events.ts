/** The events of the public contract. `docs/events.md` explains each field. */

/** A non-finite coordinate travels as text, because JSON has no such numbers and it is evidence. */
export type Coordinate = number | 'NaN' | 'Infinity' | '-Infinity';
export type Pair = readonly [col: Coordinate, row: Coordinate];
export type GameData = Record<string, string | number | boolean | null>;

export type Role = 'player' | 'unit' | 'npc';
export type SpeedMetric = 'euclidean' | 'manhattan' | 'chebyshev' | 'world';
export type Motion = 'continuous' | 'steps';
export type AoiSpace = 'world' | 'grid';
export type MarkKind = 'note' | 'bug' | 'deploy' | 'report';

export interface Timed {
  /** The game server's clock, in Unix milliseconds. */
  t: number;
  frame?: number;
  seq?: number;
  data?: GameData;
}

interface InSession extends Timed {
  session: string;
}

export interface MapEvent extends Partial<Timed> {
  type: 'map';
  map: string;
  cols: number;
  rows: number;
  tileWidth: number;
  tileHeight: number;
  minCol?: number;
  minRow?: number;
  indexWidth?: number;
}

export interface ObjectEvent extends Timed {
  type: 'object';
  map: string;
  id: string;
  kind: string;
  col?: Coordinate;
  row?: Coordinate;
  index?: number;
  server?: string;
  instance?: string;
  cols?: number;
  rows?: number;
  direction?: number;
  level?: number;
  fence?: boolean | string;
  blocks?: boolean;
  removed?: boolean;
}

export interface ServerEvent extends Timed {
  type: 'server';
  server: string;
  build?: string;
  tickRate?: number;
  stopped?: boolean;
}

export interface TickEvent extends Timed {
  type: 'tick';
  server: string;
  durationMs?: number;
}

export interface GapEvent extends Timed {
  type: 'gap';
  server: string;
  end: number;
  session?: string;
  dropped?: number;
}

export interface JoinEvent extends InSession {
  type: 'join';
  player: string;
  server: string;
  map: string;
  name?: string;
  clientBuild?: string;
  network?: string;
  role?: Role;
  instance?: string;
  speed?: number | null;
  speedMetric?: SpeedMetric;
  motion?: Motion;
  aoiRadius?: number;
  aoiSpace?: AoiSpace;
}

export interface LeaveEvent extends InSession {
  type: 'leave';
}

export interface PosEvent extends InSession {
  type: 'pos';
  col: Coordinate;
  row: Coordinate;
  height?: Coordinate;
}

export interface ClaimEvent extends InSession {
  type: 'claim';
  col: Coordinate;
  row: Coordinate;
  height?: Coordinate;
  clientFrame?: number;
  clientT?: number;
  expected?: Pair;
  rttMs?: number;
}

export interface SeenEvent extends InSession {
  type: 'seen';
  target: string;
  col: Coordinate;
  row: Coordinate;
}

export interface CorrectionEvent extends InSession {
  type: 'correction';
  from?: Pair;
  to: Pair;
  reason?: string;
}

export type Effect =
  | { kind: 'speed'; speed: number | null }
  | { kind: 'root'; durationMs: number }
  | { kind: 'knockback' | 'dash'; to: Pair; durationMs?: number }
  | { kind: 'teleport'; to: Pair }
  | { kind: 'free'; durationMs?: number; speed?: number | null }
  | { kind: 'skill'; name?: string }
  | { kind: 'map'; map: string; to: Pair; instance?: string }
  | { kind: 'end'; effect: string };

export type EffectEvent = InSession & { type: 'effect'; id: string } & Effect;

export interface AckEvent extends InSession {
  type: 'ack';
  id: string;
}

export interface MarchEvent extends InSession {
  type: 'march';
  to: Pair;
  etaMs?: number;
  from?: Pair;
  speed?: number;
  path?: readonly Pair[];
  requested?: Pair;
  ended?: 'arrived' | 'cancelled';
}

export interface ViewEvent extends InSession {
  type: 'view';
  col: Coordinate;
  row: Coordinate;
  radius?: number;
  halfWidth?: number;
  halfHeight?: number;
}

export interface AoiEvent extends InSession {
  type: 'aoi';
  enter?: readonly string[];
  exit?: readonly string[];
}

export interface MarkEvent extends Timed {
  type: 'mark';
  text: string;
  kind?: MarkKind;
  session?: string;
  player?: string;
  server?: string;
  accused?: string;
}

export type GameEvent =
  | MapEvent
  | ObjectEvent
  | ServerEvent
  | TickEvent
  | GapEvent
  | JoinEvent
  | LeaveEvent
  | PosEvent
  | ClaimEvent
  | SeenEvent
  | CorrectionEvent
  | EffectEvent
  | AckEvent
  | MarchEvent
  | ViewEvent
  | AoiEvent
  | MarkEvent;

export type EventType = GameEvent['type'];
export type EventOf<Type extends EventType> = Extract<GameEvent, { type: Type }>;

/** What the collector answers for a batch. Lines count from 1. */
export interface IngestResult {
  accepted: number;
  rejected: Rejection[];
}

export interface Rejection {
  line: number;
  error: string;
}
