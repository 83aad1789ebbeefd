import type { AgentSettings } from './options';

/** A wrong header must not silence the agent for days. */
const MAX_RETRY_AFTER_MS = 10 * 60_000;

/**
 * These say that the batch itself is at fault, so sending it again cannot help. Anything else, a missing
 * token or a wrong route included, may be mended on the collector while the batch waits.
 */
const FINAL_STATUSES = new Set([400, 409, 413, 415, 422]);

export function isWorthRetrying(status: number): boolean {
  return !FINAL_STATUSES.has(status);
}

/** Doubles with each failure, with jitter so that a fleet does not return in step. */
export function backoffMs(failures: number, settings: AgentSettings): number {
  const ceilingMs = Math.min(settings.maxRetryDelayMs, settings.minRetryDelayMs * 2 ** (failures - 1));
  return ceilingMs * (0.5 + jitter(settings) / 2);
}

function jitter({ random, report }: AgentSettings): number {
  try {
    return Math.min(1, Math.max(0, random())) || 0;
  } catch (error) {
    report(error);
    return 1;
  }
}

/** `Retry-After` is either seconds or a date. */
export function retryAfterMs(header: string | undefined, wallClockMs: number): number {
  if (!header) return 0;
  const delayMs = /^\s*\d+(\.\d+)?\s*$/.test(header) ? Number(header) * 1000 : Date.parse(header) - wallClockMs;
  return delayMs > 0 ? Math.min(delayMs, MAX_RETRY_AFTER_MS) : 0;
}
