import type { Transport } from './transport';

export interface AgentOptions {
  /** This game process. Sessions, ticks and gaps are filed under it. */
  server: string;
  /** The collector. Default `http://127.0.0.1:7070`. */
  url?: string;
  /** An ingest token, where the collector asks for one. */
  token?: string;
  build?: string;
  /** Frames a second. */
  tickRate?: number;
  /** How long an event may wait before it is sent. Default 500. */
  flushIntervalMs?: number;
  /** How much may wait for the collector before positions are dropped. Default 32 MiB. */
  maxQueueBytes?: number;
  /** Default 10,000. */
  requestTimeoutMs?: number;
  /** The first pause before a retry; each further one doubles. Default 250. */
  minRetryDelayMs?: number;
  /** Default 10,000. A longer `Retry-After` still holds. */
  maxRetryDelayMs?: number;
  /** Hears of rejected events, failed sends and drops. By default one line every ten seconds at most goes to standard error. */
  onError?: (error: Error) => void;
  /** Unix milliseconds. Default: a monotonic clock anchored to Unix time. */
  now?: () => number;
  /** From 0 up to 1, for the jitter of retries. */
  random?: () => number;
  /** Replaces HTTP. */
  transport?: Transport;
}

export const DEFAULT_PORT = 7070;

const WARNING_INTERVAL_MS = 10_000;

const timeOrigin = performance.timeOrigin;

/** Whole milliseconds, because they store in a fraction of the space. */
function monotonicUnixMs(): number {
  return Math.floor(timeOrigin + performance.now());
}

function throttledWarning(): (error: Error) => void {
  let quietUntil = -Infinity;
  return (error) => {
    if (performance.now() < quietUntil) return;
    quietUntil = performance.now() + WARNING_INTERVAL_MS;
    console.warn(`isotrace: ${error.message}`);
  };
}

function positiveOr(value: number | undefined, fallback: number): number {
  return typeof value === 'number' && value > 0 ? value : fallback;
}

export interface AgentSettings
  extends Required<Omit<AgentOptions, 'token' | 'build' | 'tickRate' | 'transport' | 'onError'>> {
  token: string | undefined;
  /** Passes a fault to the host's `onError`, and never throws, whatever that does. */
  report(error: unknown): void;
}

export function settingsFromOptions(options: Partial<AgentOptions>): AgentSettings {
  const onError = options.onError ?? throttledWarning();
  return {
    server: String(options.server ?? 'server'),
    url: options.url ?? `http://127.0.0.1:${DEFAULT_PORT}`,
    token: options.token,
    flushIntervalMs: positiveOr(options.flushIntervalMs, 500),
    maxQueueBytes: positiveOr(options.maxQueueBytes, 32 * 1024 * 1024),
    requestTimeoutMs: positiveOr(options.requestTimeoutMs, 10_000),
    minRetryDelayMs: positiveOr(options.minRetryDelayMs, 250),
    maxRetryDelayMs: positiveOr(options.maxRetryDelayMs, 10_000),
    now: options.now ?? monotonicUnixMs,
    random: options.random ?? Math.random,
    report(error) {
      try {
        // An async handler's rejection would otherwise end the host's process.
        Promise.resolve(onError(error instanceof Error ? error : new Error(String(error)))).catch(() => {});
      } catch {
        // The handler is the last place to report to.
      }
    },
  };
}
