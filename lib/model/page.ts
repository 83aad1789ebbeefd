/** One page of a list. Pass `next` back as `cursor` for the following page; it is `null` on the last. */
export interface Page<Item> {
  items: Item[];
  next: string | null;
}

export interface PageQuery {
  cursor?: string;
  limit?: number;
}

/** Unix milliseconds on the game server's clock; both ends are included. */
export interface TimeRange {
  start: number;
  end: number;
}

export const ALL_TIME: TimeRange = { start: -Number.MAX_VALUE, end: Number.MAX_VALUE };
