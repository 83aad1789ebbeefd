import type { GameEvent } from '../model/events';
import { MAX_LINE_BYTES } from '../model/limits';
import { appendEvent } from '../wire/event-rows';
import { Field, ROW_STRIDE, RowKind, Rows } from '../wire/rows';
import type { Batcher } from './batcher';
import { Clock } from './clock';
import type { AgentSettings } from './options';
import type { Page, Stream } from './page';

const FRAME_BIT = 1 << Field.Frame;
const HEIGHT_BIT = 1 << Field.Height;
const PLACE_BITS = (1 << Field.Col) | (1 << Field.Row);

const scratch = new Rows(1);

function fieldOfDetail(name: string): Field | undefined {
  switch (name) {
    case 'clientFrame':
      return Field.ClientFrame;
    case 'clientT':
      return Field.ClientT;
    case 'rttMs':
      return Field.RttMs;
    case 'height':
      return Field.Height;
    case 'frame':
      return Field.Frame;
    default:
      return undefined;
  }
}

/** Stamps events and writes them to the open page. The frequent ones go there without becoming objects. */
export class Recorder {
  isClosed = false;
  /** Hears of each event that took the general way. */
  onEvent: (event: GameEvent, stream: Stream) => void = () => {};
  readonly clock: Clock;
  /** The frame that events carry; NaN before the first numbered tick. */
  private frame = NaN;
  private readonly row = new Float64Array(ROW_STRIDE);

  constructor(
    readonly settings: AgentSettings,
    private readonly batcher: Batcher,
  ) {
    this.clock = new Clock(settings);
  }

  /** The numbers must be finite. */
  pos(stream: Stream, col: number, row: number, height: number | undefined): void {
    const at = this.beginPos(stream, height !== undefined);
    if (at < 0) return;
    const { values } = this.batcher.page;
    values[at] = col;
    values[at + 1] = row;
    if (height !== undefined) values[at + 2] = height;
  }

  /** Gives false, and records nothing, when `details` holds anything that has no column. */
  claim(stream: Stream, col: number, row: number, details: Record<string, unknown> | undefined): boolean {
    const fields = this.row;
    fields[Field.Frame] = this.frame;
    fields[Field.Col] = col;
    fields[Field.Row] = row;
    let shape: number;
    try {
      shape = this.readDetails(details);
    } catch {
      return false;
    }
    if (shape < 0) return false;
    this.addStamped(stream, RowKind.Claim | PLACE_BITS | shape);
    return true;
  }

  /** Gives false, and records nothing, when `durationMs` is not a finite number. */
  tick(stream: Stream, frame: number | undefined, durationMs: number | undefined): boolean {
    this.frame = Number.isFinite(frame) ? (frame as number) : NaN;
    if (durationMs !== undefined && !Number.isFinite(durationMs)) return false;
    this.row[Field.Frame] = this.frame;
    this.row[Field.DurationMs] = durationMs ?? NaN;
    this.addStamped(stream, RowKind.Tick | (durationMs === undefined ? 0 : 1 << Field.DurationMs));
    this.clock.beginFrame();
    return true;
  }

  /** Stamps an event with time and frame unless it has its own. `fixed` wins over the host's `fields`. */
  record(stream: Stream, fixed: Partial<GameEvent>, fields?: object): void {
    if (this.isClosed) return;
    try {
      const event = { ...fields, ...fixed } as GameEvent;
      if (event.t === undefined) {
        if (!this.clock.read()) return;
        event.t = this.clock.t;
        if (!Number.isNaN(this.frame)) event.frame ??= this.frame;
      }
      if (!Number.isFinite(event.t)) throw new Error(`a ${event.type} event has no usable "t"`);
      this.addEvent(stream, event);
      this.onEvent(event, stream);
    } catch (error) {
      this.settings.report(error);
    }
  }

  /** Writes all of a position but its place, and gives the offset for that; -1 when nothing is recorded. */
  private beginPos(stream: Stream, hasHeight: boolean): number {
    const { clock } = this;
    if (this.isClosed) return -1;
    // A second position of one session is another moment, even where no tick has said so.
    if ((!clock.isShared || stream.clockSerial === clock.serial) && !clock.read()) return -1;
    stream.clockSerial = clock.serial;
    const page = this.pageWithRoom();
    const hasFrame = !Number.isNaN(this.frame);
    const shape = RowKind.Pos | PLACE_BITS | (hasFrame ? FRAME_BIT : 0) | (hasHeight ? HEIGHT_BIT : 0);
    let at = page.add(stream, shape, 3 + (hasFrame ? 1 : 0) + (hasHeight ? 1 : 0));
    page.values[at++] = clock.t;
    if (hasFrame) page.values[at++] = this.frame;
    return at;
  }

  /** Copies a claim's details to `row`, and gives their bits of a shape; -1 when one has no column. */
  private readDetails(details: Record<string, unknown> | undefined): number {
    let shape = 0;
    for (const name in details) {
      const value = details[name];
      if (value === undefined) continue;
      const field = fieldOfDetail(name);
      if (field !== undefined && Number.isFinite(value)) {
        this.row[field] = value as number;
        shape |= 1 << field;
      } else if (name === 'expected' && Array.isArray(value) && value.length === 2) {
        if (!Number.isFinite(value[0]) || !Number.isFinite(value[1])) return -1;
        this.row[Field.ExpectedCol] = value[0];
        this.row[Field.ExpectedRow] = value[1];
        shape |= (1 << Field.ExpectedCol) | (1 << Field.ExpectedRow);
      } else {
        return -1;
      }
    }
    return shape;
  }

  private addStamped(stream: Stream, shape: number): void {
    if (this.isClosed || !this.clock.read()) return;
    const page = this.pageWithRoom();
    this.row[Field.T] = this.clock.t;
    page.addRow(stream, Number.isNaN(this.row[Field.Frame]) ? shape : shape | FRAME_BIT, this.row);
  }

  private addEvent(stream: Stream, event: GameEvent): void {
    const page = this.pageWithRoom();
    scratch.clear();
    appendEvent(scratch, event);
    const text = scratch.texts.get(0);
    if (text !== undefined && text.length * 3 > MAX_LINE_BYTES && Buffer.byteLength(text) > MAX_LINE_BYTES) {
      throw new Error(`a ${event.type} event is over the limit of ${MAX_LINE_BYTES} bytes`);
    }
    let shape: number = scratch.kind(0);
    for (let field = Field.Seq; field < ROW_STRIDE; field++) {
      if (!Number.isNaN(scratch.values[field])) shape |= 1 << field;
    }
    page.addRow(stream, shape, scratch.values, text);
  }

  private pageWithRoom(): Page {
    if (this.batcher.page.isFull) this.batcher.turnPage();
    return this.batcher.page;
  }
}
