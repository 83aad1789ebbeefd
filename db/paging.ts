import { UserError } from '@/lib/model/errors';
import type { Page } from '@/lib/model/page';

export const DEFAULT_PAGE_SIZE = 100;

/** The sort key of the last row of a page. */
export type CursorKey = (string | number)[];

/** Without a cursor, gives `undefined` for each part, which `Conditions.add` skips. */
export function keyFromCursor(cursor: string | undefined, length: number): (string | number | undefined)[] {
  if (cursor === undefined) return new Array(length).fill(undefined);
  try {
    const key: unknown[] = JSON.parse(Buffer.from(cursor, 'base64url').toString());
    if (key.length === length && key.every((part) => typeof part === 'string' || typeof part === 'number')) {
      return key as CursorKey;
    }
  } catch {
    // The same error as for a key of the wrong form.
  }
  throw new UserError('bad-input', '"cursor" must be the "next" of an earlier page of this list');
}

/** `rows` must have been read with a limit of one more than `limit`, to tell whether a page follows. */
export function pageOfRows<Row, Item>(
  rows: Row[],
  limit: number,
  keyOf: (row: Row) => CursorKey,
  itemOf: (row: Row) => Item,
): Page<Item> {
  const next = rows.length > limit ? Buffer.from(JSON.stringify(keyOf(rows[limit - 1]))).toString('base64url') : null;
  return { items: rows.slice(0, limit).map(itemOf), next };
}
