/** One page of a list. Pass `next` back as `cursor` for the following page; it is `null` on the last. */
export interface Page<Item> {
  items: Item[];
  next: string | null;
}

export interface PageQuery {
  cursor?: string;
  limit?: number;
}

/** A list that is always short enough to send at once. */
export function onlyPage<Item>(items: Item[]): Page<Item> {
  return { items, next: null };
}

type PageReader<Item> = (cursor: string | undefined) => Promise<Page<Item>>;

/** Follows a list's cursor to its end, reading each page only when it is wanted. */
export async function* eachPage<Item>(read: PageReader<Item>): AsyncGenerator<Item[]> {
  let cursor: string | undefined;
  do {
    const { items, next } = await read(cursor);
    yield items;
    cursor = next ?? undefined;
  } while (cursor !== undefined);
}

export async function allItems<Item>(read: PageReader<Item>): Promise<Item[]> {
  const all: Item[] = [];
  for await (const items of eachPage(read)) all.push(...items);
  return all;
}

/** Unix milliseconds on the game server's clock; both ends are included. */
export interface TimeRange {
  start: number;
  end: number;
}

export const ALL_TIME: TimeRange = { start: -Number.MAX_VALUE, end: Number.MAX_VALUE };
