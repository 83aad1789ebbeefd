/**
 * What stage one hands to stage two: measurements, not causes. It is stored as JSON, so it holds finite numbers only.
 * Speeds are in the session's own metric, and a length in milliseconds is the time that it takes at the limit.
 */
import type { Effect } from '../model/events';
import type { TimeRange } from '../model/page';
import type { Mismatch } from './coordinates';
import type { Note } from './world';

export type Place = [col: number, row: number];

export interface Located extends TimeRange {
  peak: number;
  place: Place | null;
  map: string | null;
}

/** A stretch without claims, and what came after it. */
export interface Silence extends TimeRange {
  /** The ordinary time between claims. */
  usualMs: number;
  /** The claims that then came well before their turn. */
  bunched: number;
  /** Those made up for much of the silence, so they had been sent during it. */
  isBurst: boolean;
  /** The longest step of the client's own clock there. */
  clientPauseMs?: number;
  /** How far the client's frame count stayed behind afterwards. */
  lostMs?: number;
  /** The first claims afterwards were further on than one claim's walk. */
  hasMoved: boolean;
  netSpeed: number;
  rttMs?: number;
  /** Whether the session's own `pos` events show that the server ran meanwhile. */
  serverRan?: boolean;
}

/** A change to the rules of movement that bears on a dispute. */
export interface EffectClue {
  kind: Effect['kind'];
  t: number;
  /** The effect ran out or was ended at `t`. */
  isEnding?: boolean;
  speed?: number | null;
  name?: string;
  ackMs?: number;
}

export interface ClockTrend {
  /** Client time over server time. */
  rate: number;
  gainMs: number;
  spanMs: number;
}

/** How the client's position stood to the server's. Shares are of the errors that could be measured. */
export interface ErrorShape {
  typicalTiles?: number;
  /** A few of the errors. */
  errorsMs: number[];
  /** By how much the steps that led to them were longer than their time allows. */
  extrasMs: number[];
  /** The same for lone long steps that began a round of corrections. */
  slipsMs?: number[];
  aheadShare: number;
  behindShare: number;
  /** The error over the distance walked while it built up. */
  growth?: number;
  /** Whether the claim before was nearly as wrong. Absent where claims cannot be compared. */
  isGradual?: boolean;
  /** The last errors are well above the first. */
  hasGrown: boolean;
  /** The share of claims that were corrected. */
  correctedShare: number;
  /** The claims are the server's positions rounded to this many tiles. */
  quantumTiles?: number;
  clientSpeed?: number;
  serverSpeed?: number;
  /** Some step was longer than the limit allows. */
  hasLongStep: boolean;
  /** Nearly every step of the last seconds was too long, by about this ratio. */
  strideRatio?: number;
  /** The corrections went to earlier claims, so the client is ahead of them whatever the cause. */
  isTakenBack?: boolean;
  /** Every correction went to one spot. */
  isStuck: boolean;
}

/** The two sides disagreed: a run of corrections, or without any a divergence. */
export interface Dispute extends Located {
  corrections: number;
  /** The whole run, as far as the window's context shows it. */
  run: TimeRange & { count: number };
  /** Most corrections of the run followed stalls, and these lie between them. */
  isAmidStalls?: boolean;
  largestTiles?: number;
  limit?: number;
  frameMs?: number;
  /** The usual time between `pos` events, which stands in for an unknown frame time. */
  positionGapMs?: number;
  rttMs?: number;
  mismatch?: Mismatch & { isFirm: boolean };
  frameReset?: { t: number; side: 'client' | 'server'; frames: number; isAtMapChange: boolean };
  /** The stall whose aftermath this is. */
  stall?: Silence;
  /** A silence just before that shows no sign of being a stall. */
  pause?: Silence;
  /** The corrected claims came this much earlier than those before them. */
  earlyMs?: number;
  /** The blocked tile that several of the corrected claims lay in. */
  wall?: Place;
  /** The blocked tile that one of them lay in, which proves nothing alone. */
  graze?: Place;
  inFlight?: EffectClue;
  /** An effect that the client already had. */
  underEffect?: EffectClue;
  skill?: EffectClue;
  clock?: ClockTrend;
  /** The client's frame less the server's. */
  framesAhead?: number;
  /** Server frames a second, from the `frame` of the session's events. */
  frameRate?: number;
  shape?: ErrorShape;
  /** Measuring this minute failed, so nothing is known but the corrections. */
  isUnmeasured?: boolean;
  /** Fields that this game did not send. */
  absent: string[];
}

interface OffenceBase extends Located {
  /** The server's own position followed. */
  isAccepted: boolean;
  rttMs?: number;
}

export interface SpeedOffence extends OffenceBase {
  type: 'speed';
  speed: number;
  limit: number;
  gainMs: number;
  /** The steps were of a legal length, and came too often. */
  isByCadence: boolean;
  hasClaims: boolean;
  /** The client's own clock kept time meanwhile. */
  isClockTrue?: boolean;
  /** The effect that set the limit throughout. */
  effect?: EffectClue;
  /** The limit before that effect. */
  formerLimit?: number;
}

export interface ClockOffence extends OffenceBase, ClockTrend {
  type: 'clock';
  clock: ClockName;
  /** Client time less server time at the end. */
  leadMs: number;
  speed?: number;
  limit?: number;
  /** The frame rate was taken from the server's own frames, which may be the slow ones. */
  isRateAssumed?: boolean;
}

export interface JumpOffence extends OffenceBase {
  type: 'jump';
  tiles: number;
  reachTiles: number;
  /** There are no claims, and the position had held for this long, which is enough to walk it unheard. */
  restMs?: number;
  limit: number;
  skill?: EffectClue;
  mismatch?: Mismatch;
}

export interface RootOffence extends OffenceBase {
  type: 'root';
  root: EffectClue;
  tiles: number;
  /** Why the client must have known of the root; the last three are suspicions only. */
  proof: 'ack' | 'correction' | 'time' | 'stray' | 'tether' | 'none';
}

export interface WallOffence extends OffenceBase {
  type: 'wall';
  tile: Place;
  way: 'inside' | 'through';
  mismatch?: Mismatch;
}

export interface OffMapOffence extends OffenceBase {
  type: 'off-map';
  position: string;
  samples: number;
  mismatch?: Mismatch;
}

/** The rules were broken, whether or not the server noticed. */
export type Offence = SpeedOffence | ClockOffence | JumpOffence | RootOffence | WallOffence | OffMapOffence;

export type ClockName = 'clientT' | 'clientFrame';

export type CorrectionRecord = [t: number, distanceTiles: number | null, place: Place | null, map: string | null];

/** Empty parts are left out, since most minutes are quiet. */
export interface WindowSummary {
  /** Its brisk speed under no effect, where it moved for long enough. */
  pace?: number;
  /** The seconds of the minute between which that was, unless it was nearly all. */
  paced?: [from: number, to: number];
  /** The highest client time less server time, by `clientT` and by `clientFrame`. */
  lead?: [number | null, number | null];
  /** The rules that it moved under, as the population counts them. */
  met?: string[];
  /** Those that it overstepped, if only slightly. */
  strained?: string[];
  /** Where it ended the minute, if not on the map of its `join`. */
  map?: string;
  corrections?: CorrectionRecord[];
  disputes?: Dispute[];
  offences?: Offence[];
  silences?: [start: number, end: number][];
  notes?: (Note & { map: string | null })[];
}

export const WindowFlag = {
  Disputed: 1,
  Silent: 2,
  /** It rests on other sessions' events. */
  Neighbourly: 4,
  Claiming: 8,
} as const;

export interface SessionWindow {
  session: string;
  minute: number;
  server: string | null;
  flags: number;
  summary: WindowSummary;
}

export interface ServerSummary {
  /** The usual time between frames. */
  frameMs?: number;
  stalls?: TimeRange[];
  slow?: (TimeRange & { frameRate: number; tickRate: number })[];
  /** When its frame counter went back. */
  resets?: number[];
}

/** There is one only for a minute with ticks. */
export interface ServerWindow {
  server: string;
  minute: number;
  summary: ServerSummary;
}
