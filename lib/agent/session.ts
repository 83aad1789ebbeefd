import type {
  AoiEvent,
  ClaimEvent,
  CorrectionEvent,
  Effect,
  GameData,
  MarchEvent,
  MarkEvent,
  Timed,
  ViewEvent,
} from '../model/events';
import { sessionStream } from '../model/stream';
import { Field, RowKind } from '../wire/rows';
import { type Recorder, StreamBuffer } from './recorder';

/** An event's fields, less those that the agent fills in. Give `t` or `frame` only to override them. */
export type Fields<Event, Filled extends string = never> = Omit<Event, 'type' | 't' | Filled> & Partial<Timed>;

export type ClaimDetails = Fields<ClaimEvent, 'session' | 'col' | 'row'>;

/** Records one player, army or NPC. No call throws or waits. */
export class AgentSession {
  private readonly buffer: StreamBuffer;
  private effectCount = 0;
  private hasLeft = false;

  /** Made by `agent.join`. */
  constructor(
    readonly id: string,
    private readonly recorder: Recorder,
    private readonly onLeave: () => void,
    join: object,
  ) {
    this.buffer = new StreamBuffer(sessionStream(id));
    this.record('join', join);
  }

  /** The server's position. Without `data` this allocates nothing. */
  pos(col: number, row: number, height?: number, data?: GameData): void {
    const fitsColumns =
      Number.isFinite(col) && Number.isFinite(row) && (height === undefined || Number.isFinite(height));
    if (!fitsColumns || data !== undefined) {
      this.record('pos', { col, row, height, data });
      return;
    }
    const t = this.recorder.now();
    if (Number.isNaN(t)) return;
    const rows = this.recorder.open(this.buffer);
    const offset = rows.add(RowKind.Pos, t);
    const { values } = rows;
    values[offset + Field.Frame] = this.recorder.frame;
    values[offset + Field.Col] = col;
    values[offset + Field.Row] = row;
    if (height !== undefined) values[offset + Field.Height] = height;
  }

  /** Where the client says it is. */
  claim(col: number, row: number, details?: ClaimDetails): void {
    this.recorder.record(this.buffer, { type: 'claim', session: this.id, col, row }, details);
  }

  /** Where this client shows another session. */
  seen(target: string, col: number, row: number, data?: GameData): void {
    this.record('seen', { target, col, row, data });
  }

  correction(fields: Fields<CorrectionEvent, 'session'>): void {
    this.record('correction', fields);
  }

  /** Gives the effect's id, for `ack` and for an `end` effect. Without one of yours, it is numbered. */
  effect(fields: Effect & Partial<Timed> & { id?: string }): string {
    const id = fields?.id ?? `e${++this.effectCount}`;
    this.recorder.record(this.buffer, { type: 'effect', session: this.id, id }, fields);
    return id;
  }

  ack(id: string): void {
    this.record('ack', { id });
  }

  march(fields: Fields<MarchEvent, 'session'>): void {
    this.record('march', fields);
  }

  view(fields: Fields<ViewEvent, 'session'>): void {
    this.record('view', fields);
  }

  aoi(fields: Fields<AoiEvent, 'session'>): void {
    this.record('aoi', fields);
  }

  mark(fields: Fields<MarkEvent, 'session'>): void {
    this.record('mark', fields);
  }

  leave(fields?: Partial<Timed>): void {
    if (this.hasLeft) return;
    this.hasLeft = true;
    this.record('leave', fields);
    this.onLeave();
  }

  private record(
    type: 'join' | 'leave' | 'pos' | 'seen' | 'correction' | 'ack' | 'march' | 'view' | 'aoi' | 'mark',
    fields: object | undefined,
  ): void {
    this.recorder.record(this.buffer, { type, session: this.id }, fields);
  }
}
