/**
 * `JSON.stringify`, except that no number changes: -0 keeps its sign, and a non-finite number becomes
 * the contract's `"NaN"`, `"Infinity"` or `"-Infinity"` instead of `null`.
 */
export function exactJson(value: object): string {
  return holdsAwkwardNumber(value, 0) ? (stringifyByHand(value) as string) : JSON.stringify(value);
}

export function exactNumber(value: number): string {
  if (!Number.isFinite(value)) return `"${value}"`;
  return Object.is(value, -0) ? '-0.0' : String(value);
}

/** Past this the value is probably circular, which `JSON.stringify` reports better than a stack overflow. */
const MAX_DEPTH = 1000;

function holdsAwkwardNumber(value: unknown, depth: number): boolean {
  if (typeof value === 'number') return !Number.isFinite(value) || Object.is(value, -0);
  if (typeof value !== 'object' || value === null) return false;
  if (depth > MAX_DEPTH) throw new RangeError(`the event is circular, or nested over ${MAX_DEPTH} deep`);
  for (const key in value) {
    if (holdsAwkwardNumber((value as Record<string, unknown>)[key], depth + 1)) return true;
  }
  return false;
}

function stringifyByHand(value: unknown): string | undefined {
  if (typeof value === 'number') return exactNumber(value);
  if (typeof value !== 'object' || value === null || 'toJSON' in value) return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map((item) => stringifyByHand(item) ?? 'null').join(',')}]`;
  const members: string[] = [];
  for (const [key, item] of Object.entries(value)) {
    const text = stringifyByHand(item);
    if (text !== undefined) members.push(`${JSON.stringify(key)}:${text}`);
  }
  return `{${members.join(',')}}`;
}
