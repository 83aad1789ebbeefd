export const NOW = 1_800_000_000_000;

/**
 * Ten seconds of three players on a server that sends everything rightly, ending at `end`. `spoil` takes each
 * event and gives it as a mistaken integration would send it, or nothing.
 */
export function gameEvents(server, spoil = (event) => event, end = NOW - 100) {
  const start = end - 10_000;
  const map = `${server}-map`;
  const events = [
    { type: 'server', server, t: start, build: '1.0', tickRate: 10 },
    { type: 'map', map, cols: 200, rows: 60, tileWidth: 64, tileHeight: 32 },
  ];
  const sessions = [0, 1, 2].map((player) => `${server}-${player}`);
  for (const session of sessions)
    events.push({ type: 'join', session, t: start, player: session, server, map, speed: 4 });
  for (let frame = 0; frame <= 100; frame++) {
    const t = start + frame * 100;
    events.push({ type: 'tick', server, t, frame: 5000 + frame });
    for (const [player, session] of sessions.entries()) {
      const place = { session, t, frame: 5000 + frame, col: 100 + frame * 0.375, row: 10.25 + player };
      events.push({ type: 'pos', ...place });
      events.push({ type: 'claim', ...place, col: place.col + 0.3, clientT: frame * 100, clientFrame: 4999 + frame });
    }
  }
  return events.flatMap((event) => spoil(event) ?? []);
}

/** Changes the fields of the given types of event. */
export function changing(types, change) {
  return (event) => (types.split(' ').includes(event.type) ? { ...event, ...change(event) } : event);
}

export function timed(change) {
  return (event) => (event.t === undefined ? event : { ...event, t: change(event.t) });
}

export function without(types, spoil = (event) => event) {
  return (event) => (types.split(' ').includes(event.type) ? undefined : spoil(event));
}

export const inPixels = changing('pos claim', ({ col, row }) => ({ col: (col - row) * 32, row: (col + row) * 16 }));
export const swap = ({ col, row }) => ({ col: row, row: col });
