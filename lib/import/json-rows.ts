/** JSON objects that are not events, such as `{"time":…,"pos":{"x":…}}`, as the rows of a table. */
import { messageOf } from '../model/errors';
import type { TableRow } from './delimited';
import type { TextLine } from './lines';

const MAX_COLUMNS = 1000;
const MAX_DEPTH = 4;

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function tryParse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Nested values get names such as `pos.x` and `pos.0`. */
function flatten(value: object, prefix = '', depth = 0, cells = new Map<string, string>()): Map<string, string> {
  for (const [key, item] of Object.entries(value)) {
    if (typeof item !== 'object') cells.set(prefix + key, String(item));
    else if (item !== null && depth < MAX_DEPTH) flatten(item, `${prefix}${key}.`, depth + 1, cells);
  }
  return cells;
}

export function headerOfObjects(objects: object[]): string[] {
  return [...new Set(objects.flatMap((object) => [...flatten(object).keys()]))].slice(0, MAX_COLUMNS);
}

export function rowsOfObjects(lines: TextLine[], header: string[]): TableRow[] {
  return lines.flatMap(({ line, text, error }): TableRow | [] => {
    if (error) return { line, cells: [], error };
    if (text.trim() === '') return [];
    try {
      const value = JSON.parse(text);
      if (!isObject(value)) return { line, cells: [], error: 'a row must be a JSON object' };
      const cells = flatten(value);
      return { line, cells: header.map((name) => cells.get(name) ?? '') };
    } catch (failure) {
      return { line, cells: [], error: `not valid JSON: ${messageOf(failure)}` };
    }
  });
}
