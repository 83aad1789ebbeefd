import { eventsFromBatch } from '@/lib/wire/batch';
import { simulate } from '@/server/demo/game';

export const QUIET = { aoi: false, seen: false, data: false };

/** Plays a game, and gives what it reported beside what really happened. */
export async function record(config, durationMs) {
  const events = [];
  const game = await simulate({ seed: 1, ...config }, durationMs, (batch) => {
    for (const event of eventsFromBatch(batch)) events.push(event);
  });
  const of = (type, session = undefined) =>
    events.filter((event) => event.type === type && (session === undefined || event.session === session));
  return { game, events, of };
}

export function distance([col, row], [otherCol, otherRow]) {
  return Math.hypot(col - otherCol, row - otherRow);
}

export const placeOf = (event) => [event.col, event.row];

/** Each item with the one before it. */
export const pairsOf = (items) => items.slice(1).map((item, index) => [items[index], item]);
