/**
 * `JSON.stringify`, except that no number changes: -0 keeps its sign, and a non-finite number becomes
 * the contract's `"NaN"`, `"Infinity"` or `"-Infinity"` instead of `null`.
 */
export function exactJson(value: object, writeNumber = exactNumber): string {
  return holdsAwkwardNumber(value, 0) ? (stringifyByHand(value, writeNumber) as string) : JSON.stringify(value);
}

export function exactNumber(value: number): string {
  if (!Number.isFinite(value)) return `"${value}"`;
  return Object.is(value, -0) ? '-0.0' : String(value);
}

/** For a value that was parsed from JSON, where an infinity can only have been a literal that overflowed. */
export function numberAsParsed(value: number): string {
  return Math.abs(value) === Infinity ? `${Math.sign(value)}e999` : exactNumber(value);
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

function stringifyByHand(value: unknown, writeNumber: (value: number) => string): string | undefined {
  if (typeof value === 'number') return writeNumber(value);
  if (typeof value !== 'object' || value === null || typeof (value as Date).toJSON === 'function') {
    return JSON.stringify(value);
  }
  if (Array.isArray(value)) return `[${value.map((item) => stringifyByHand(item, writeNumber) ?? 'null').join(',')}]`;
  const members: string[] = [];
  for (const [key, item] of Object.entries(value)) {
    const text = stringifyByHand(item, writeNumber);
    if (text !== undefined) members.push(`${JSON.stringify(key)}:${text}`);
  }
  return `{${members.join(',')}}`;
}
