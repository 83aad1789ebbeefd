import { randomBytes } from 'node:crypto';
import type { GameEvent, GapEvent, JoinEvent, MapEvent, MarkEvent, ObjectEvent, ServerEvent } from '../model/events';
import { type StreamKey, serverStream, streamOfEvent } from '../model/stream';
import { BatchQueue } from './batch-queue';
import { type AgentOptions, type AgentSettings, settingsFromOptions } from './options';
import { Recorder, StreamBuffer } from './recorder';
import { Sender } from './sender';
import { AgentSession, type Fields } from './session';
import { httpTransport } from './transport';

export type JoinFields = Fields<JoinEvent, 'server' | 'session'> & {
  /** Unique across servers. Left out, the agent makes one. */
  session?: string;
};

export interface AgentStats {
  /** Events that the collector has on disk. */
  accepted: number;
  /** Events that it found malformed. */
  rejected: number;
  /** Events given up, because the queue was full or the agent closed before the collector answered. */
  dropped: number;
  retries: number;
  queuedBytes: number;
}

const DEFAULT_DEADLINE_MS = 5000;

/** Records one game process. No call throws, and none but `flush` and `close` waits. */
export class Agent {
  private readonly settings: AgentSettings;
  private readonly queue: BatchQueue;
  private readonly sender: Sender;
  private readonly recorder: Recorder;
  private readonly ownBuffer: StreamBuffer;
  private readonly sessions = new Map<string, AgentSession>();
  /** Buffers for events that belong to no session of this agent, until the next flush. */
  private readonly otherBuffers = new Map<StreamKey, StreamBuffer>();
  private readonly sessionPrefix = randomBytes(6).toString('hex');
  private sessionCount = 0;
  private readonly timer: NodeJS.Timeout;
  private closing: Promise<AgentStats> | undefined;

  constructor(options: AgentOptions) {
    const settings = settingsFromOptions(options ?? {});
    this.settings = settings;
    this.queue = new BatchQueue(settings.server, settings.maxQueueBytes, settings.report);
    this.sender = new Sender(this.queue, options?.transport ?? httpTransport(settings.url, settings.token), settings);
    this.recorder = new Recorder(settings, (body) => {
      this.queue.push(body);
      void this.sender.drain();
    });
    this.ownBuffer = new StreamBuffer(serverStream(settings.server));
    this.timer = setInterval(() => void this.encodeWaiting(), settings.flushIntervalMs).unref();
    this.server({ build: options?.build, tickRate: options?.tickRate });
  }

  /** Says that the process has started. The agent does so itself, and says `stopped` on `close`. */
  server(fields: Fields<ServerEvent, 'server'>): void {
    this.recorder.record(this.ownBuffer, { type: 'server', server: this.settings.server }, fields);
  }

  /** Call once a frame, before recording its positions: events carry `frame` from here on. */
  tick(frame?: number, durationMs?: number): void {
    this.recorder.frame = Number.isFinite(frame) ? (frame as number) : NaN;
    this.recorder.record(this.ownBuffer, { type: 'tick', server: this.settings.server, durationMs });
  }

  join(fields: JoinFields): AgentSession {
    const id = String(fields?.session ?? `${this.sessionPrefix}-${++this.sessionCount}`);
    const join = { ...fields, server: this.settings.server };
    const session = new AgentSession(id, this.recorder, () => this.sessions.delete(id), join);
    if (!this.recorder.isClosed) this.sessions.set(id, session);
    return session;
  }

  map(fields: Fields<MapEvent>): void {
    this.event({ ...fields, type: 'map' });
  }

  /** Without `server`, the object stands on every server. */
  object(fields: Fields<ObjectEvent>): void {
    this.event({ ...fields, type: 'object' } as GameEvent);
  }

  mark(fields: Fields<MarkEvent>): void {
    this.event({ server: this.settings.server, ...fields, type: 'mark' } as GameEvent);
  }

  /** Reports a loss of the game's own. The agent reports those of its queue itself. */
  gap(fields: Omit<GapEvent, 'type' | 'server'>): void {
    this.event({ ...fields, server: this.settings.server, type: 'gap' });
  }

  /** Records any event of the contract as it is, for a host that has them already. */
  event(event: GameEvent): void {
    try {
      const stream = streamOfEvent(event);
      if (/^.undefined$/.test(stream)) throw new Error(`a ${event.type} event names no session, server or map`);
      let buffer = stream === this.ownBuffer.stream ? this.ownBuffer : this.otherBuffers.get(stream);
      if (!buffer) {
        buffer = new StreamBuffer(stream);
        this.otherBuffers.set(stream, buffer);
      }
      this.recorder.record(buffer, event);
    } catch (error) {
      this.settings.report(error);
    }
  }

  stats(): AgentStats {
    return {
      accepted: this.sender.acceptedCount,
      rejected: this.sender.rejectedCount,
      dropped: this.queue.droppedCount,
      retries: this.sender.retryCount,
      queuedBytes: this.queue.byteLength,
    };
  }

  /** Sends everything recorded so far. Gives false if the time ran out first; sending then goes on. */
  async flush(timeoutMs = DEFAULT_DEADLINE_MS): Promise<boolean> {
    await this.encodeWaiting();
    this.sender.hurry();
    // The sender's own timers let the process exit; this one holds it until the flush is over.
    let deadline: NodeJS.Timeout | undefined;
    const timedOut = new Promise<false>((resolve) => {
      deadline = setTimeout(resolve, Math.min(Number(timeoutMs), 2 ** 31 - 1), false);
    });
    const isDone = await Promise.race([this.sender.drain().then(() => true), timedOut]);
    clearTimeout(deadline);
    return isDone;
  }

  /** Ends the open sessions, reports a deliberate stop, and flushes. Later calls record nothing. */
  close(timeoutMs = DEFAULT_DEADLINE_MS): Promise<AgentStats> {
    this.closing ??= this.shutDown(timeoutMs);
    return this.closing;
  }

  private async shutDown(timeoutMs: number): Promise<AgentStats> {
    for (const session of this.sessions.values()) session.leave();
    this.server({ stopped: true });
    this.recorder.isClosed = true;
    clearInterval(this.timer);
    const isDelivered = await this.flush(timeoutMs);
    this.sender.stop();
    await this.sender.drain();
    if (!isDelivered) {
      this.queue.discardAll();
      this.settings.report(new Error(`closed before the collector answered; ${this.queue.droppedCount} event(s) lost`));
    }
    return this.stats();
  }

  private encodeWaiting(): Promise<void> {
    this.otherBuffers.clear();
    return this.recorder.flush().catch(this.settings.report);
  }
}
