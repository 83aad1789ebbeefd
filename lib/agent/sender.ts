import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../model/errors';
import type { IngestResult } from '../model/events';
import type { BatchQueue } from './batch-queue';
import type { AgentSettings } from './options';
import { backoffMs, isWorthRetrying, retryAfterMs } from './retry';
import type { Transport, TransportResponse } from './transport';

/** Empties the queue one batch at a time, which keeps each session's events in order. */
export class Sender {
  acceptedCount = 0;
  rejectedCount = 0;
  retryCount = 0;
  private readonly keyPrefix = randomBytes(9).toString('base64url');
  private batchNumber = 0;
  private running: Promise<void> | undefined;
  private readonly stopping = new AbortController();
  private pause: AbortController | undefined;

  constructor(
    private readonly queue: BatchQueue,
    private readonly transport: Transport,
    private readonly settings: AgentSettings,
  ) {}

  /** Resolves when the queue is empty or the sender is stopped. */
  drain(): Promise<void> {
    // Begun in a later turn, so that no network work runs inside the host's call.
    this.running ??= Promise.resolve().then(() => this.sendAll());
    return this.running;
  }

  /** Cuts a backoff short. A `Retry-After` still holds. */
  hurry(): void {
    this.pause?.abort();
  }

  stop(): void {
    this.stopping.abort();
    this.hurry();
  }

  private async sendAll(): Promise<void> {
    try {
      while (!this.queue.isEmpty && !this.stopping.signal.aborted) {
        await this.deliver(this.queue.take() as Uint8Array);
      }
    } catch (error) {
      this.settings.report(error);
    }
    this.running = undefined;
  }

  private async deliver(body: Uint8Array): Promise<void> {
    // Fixed width, so that one agent's keys sort together and in order in the collector's index.
    const idempotencyKey = `${this.keyPrefix}-${(this.batchNumber++).toString(36).padStart(7, '0')}`;
    for (let failures = 1; !this.stopping.signal.aborted; failures++) {
      const response = await this.attempt(body, idempotencyKey);
      if (response && this.acknowledges(response)) return;
      if (response) this.settings.report(new Error(describeRefusal(response)));
      const isFinal = response !== undefined && !isWorthRetrying(response.status);
      if (isFinal) this.queue.discard(body);
      else this.retryCount++;
      // A final refusal pauses too: its gap goes out next, and may be refused in turn.
      await this.wait(retryAfterMs(response?.retryAfter, Date.now()), backoffMs(failures, this.settings));
      if (isFinal) return;
    }
    this.queue.discard(body);
  }

  private async attempt(body: Uint8Array, idempotencyKey: string): Promise<TransportResponse | undefined> {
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
    if (response.status !== 200 || typeof accepted !== 'number') return false;
    this.acceptedCount += accepted;
    this.rejectedCount += rejected.length;
    if (rejected.length > 0) {
      this.settings.report(new Error(`the collector rejected ${rejected.length} event(s): ${rejected[0].error}`));
    }
    return true;
  }

  private async wait(requiredMs: number, preferredMs: number): Promise<void> {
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
