export const INSTANT_REQUIREMENT = 'must be Unix milliseconds, or a time with its zone such as 2026-03-01T20:00Z';

/** A time without a zone is refused, because it would mean another moment on each machine. */
export function parseInstant(text: string): number | undefined {
  const ms = /^\d{4}-.*T.*(Z|[+-]\d\d:\d\d)$/.test(text) ? Date.parse(text) : Number(text.trim() || NaN);
  return Number.isFinite(ms) ? ms : undefined;
}
