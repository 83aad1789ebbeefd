import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../model/errors';
import type { IngestResult } from '../model/events';
import type { AgentSettings } from './options';
import type { Outbox, Outgoing } from './outbox';
import { backoffMs, isWorthRetrying, retryAfterMs } from './retry';
import type { Transport, TransportResponse } from './transport';

/** Empties the outbox one batch at a time, which keeps each session's events in order. */
export class Sender {
  acceptedCount = 0;
  rejectedCount = 0;
  retryCount = 0;
  /** In a row, since the last acknowledgement or `hurry`. */
  private failures = 0;
  private running: Promise<void> | undefined;
  private readonly stopping = new AbortController();
  private pause: AbortController | undefined;

  constructor(
    private readonly outbox: Pick<Outbox, 'isEmpty' | 'oldest' | 'fail' | 'settle'>,
    private readonly transport: Transport,
    private readonly settings: AgentSettings,
  ) {}

  /** Resolves when the outbox is empty or the sender is stopped. */
  drain(): Promise<void> {
    // Begun in a later turn, so that no network work runs inside the host's call.
    this.running ??= Promise.resolve().then(() => this.sendAll());
    return this.running;
  }

  /** Cuts a backoff short. A `Retry-After` still holds. */
  hurry(): void {
    this.failures = 0;
    this.pause?.abort();
  }

  stop(): void {
    this.stopping.abort();
    this.hurry();
  }

  private async sendAll(): Promise<void> {
    do {
      try {
        const batch = await this.outbox.oldest();
        if (batch && !this.stopping.signal.aborted) await this.deliver(batch);
      } catch (error) {
        this.settings.report(error);
        await this.backOff();
      }
    } while (!this.outbox.isEmpty && !this.stopping.signal.aborted);
    this.running = undefined;
  }

  /** Tries once, and after a failure waits until it is time to try again. */
  private async deliver(batch: Outgoing): Promise<void> {
    const response = await this.attempt(batch);
    if (response && this.acknowledges(response)) {
      this.failures = 0;
      await this.outbox.settle('delivered');
      return;
    }
    if (this.stopping.signal.aborted) return;
    if (response) this.settings.report(new Error(describeRefusal(response)));
    if (response && !isWorthRetrying(response.status)) {
      await this.outbox.settle('lost');
    } else {
      this.retryCount++;
      this.outbox.fail();
    }
    // A final refusal pauses too: its gap goes out next, and may be refused in turn.
    await this.backOff(retryAfterMs(response?.retryAfter, Date.now()));
  }

  private async attempt({ body, key: idempotencyKey }: Outgoing): Promise<TransportResponse | undefined> {
    const request = new AbortController();
    const abort = (): void => request.abort();
    const timeout = setTimeout(abort, this.settings.requestTimeoutMs).unref();
    this.stopping.signal.addEventListener('abort', abort);
    try {
      // The race covers a host's transport that ignores the signal.
      return await new Promise<TransportResponse>((resolve, reject) => {
        request.signal.addEventListener('abort', () => reject(new Error('no answer in time')));
        this.transport({ body, idempotencyKey, signal: request.signal }).then(resolve, reject);
      });
    } catch (error) {
      if (this.stopping.signal.aborted) return undefined;
      const cause = messageOf(error) || (error as { code?: string }).code;
      this.settings.report(new Error(`cannot reach the collector at ${this.settings.url} (${cause})`));
      return undefined;
    } finally {
      clearTimeout(timeout);
      this.stopping.signal.removeEventListener('abort', abort);
    }
  }

  /** A 200 that is not the collector's answer, such as a proxy's page, acknowledges nothing. */
  private acknowledges(response: TransportResponse): boolean {
    const { accepted, rejected = [] } = parseJson(response.body) as Partial<IngestResult>;
    if (response.status !== 200 || typeof accepted !== 'number' || !Array.isArray(rejected)) return false;
    this.acceptedCount += accepted;
    this.rejectedCount += rejected.length;
    if (rejected.length > 0) {
      this.settings.report(new Error(`the collector rejected ${rejected.length} event(s): ${rejected[0]?.error}`));
    }
    return true;
  }

  private async backOff(requiredMs = 0): Promise<void> {
    const preferredMs = backoffMs(++this.failures, this.settings);
    const pauseFor = (delayMs: number, signal: AbortSignal): Promise<void> =>
      sleep(delayMs, undefined, { ref: false, signal }).catch(() => {});
    if (this.stopping.signal.aborted) return;
    this.pause = new AbortController();
    await Promise.all([pauseFor(requiredMs, this.stopping.signal), pauseFor(preferredMs, this.pause.signal)]);
  }
}

function parseJson(text: string | undefined): object {
  try {
    return JSON.parse(text ?? '') ?? {};
  } catch {
    return {};
  }
}

function describeRefusal({ status, body }: TransportResponse): string {
  const { error } = parseJson(body) as { error?: unknown };
  return `the collector answered ${status}: ${typeof error === 'string' ? error : 'not an Isotrace answer'}`;
}
