/** Other ways in which a game might report the very same play. Each takes events in order of time, and a seeded random. */

const isSample = ({ type }) => type === 'pos' || type === 'claim';

function roundedTo(tiles) {
  const round = (value) => Math.round(value / tiles) * tiles;
  return (events) =>
    events.map((event) => ({
      ...event,
      ...(isSample(event) && { col: round(event.col), row: round(event.row) }),
      ...Object.fromEntries(
        ['from', 'to', 'expected'].flatMap((name) => (event[name] ? [[name, event[name].map(round)]] : [])),
      ),
    }));
}

/** Keeps the events of a type for which `isKept` holds, given the session's last that was kept. */
function thinned(type, isKept) {
  return (events) => {
    const kept = new Map();
    return events.filter((event) => {
      if (event.type !== type) return true;
      const last = kept.get(event.session);
      return (!last || isKept(event, last)) && kept.set(event.session, event);
    });
  };
}

const hasMoved = (event, last) => event.col !== last.col || event.row !== last.row;
const without = (type) => (events) => events.filter((event) => event.type !== type);
const both = (first, second) => (events) => second(first(events));

function overtaking(events, random) {
  const copies = events.map((event) => ({ ...event }));
  const lastOf = new Map();
  for (const claim of copies.filter(({ type }) => type === 'claim')) {
    const last = lastOf.get(claim.session);
    lastOf.set(claim.session, claim);
    if (!last || claim.t - last.t > 150 || random() > 0.05) continue;
    for (const name of ['col', 'row', 'clientFrame', 'clientT', 'expected'])
      if (name in claim) [claim[name], last[name]] = [last[name], claim[name]];
  }
  return copies;
}

function resettingClocks(events, random) {
  const offsets = new Map();
  return events.map((event) => {
    if (event.clientT === undefined) return event;
    const offsetMs = (offsets.get(event.session) ?? 0) + (random() < 0.002 ? Math.round(8000 * (random() - 0.3)) : 0);
    offsets.set(event.session, offsetMs);
    return { ...event, clientT: event.clientT + offsetMs };
  });
}

export const HABITS = {
  'positions in tenths': roundedTo(0.1),
  'positions in quarters': roundedTo(0.25),
  'positions in whole tiles': roundedTo(1),
  'no claims': without('claim'),
  'no claims, and a pos on change': both(without('claim'), thinned('pos', hasMoved)),
  'no claims, and a pos a second': both(
    without('claim'),
    thinned('pos', (event, last) => event.t - last.t >= 1000),
  ),
  'no pos': without('pos'),
  'claims on change': thinned('claim', hasMoved),
  'a sample of the claims': thinned('claim', (event, last) => event.t - last.t >= 1000),
  'claims that overtake each other': overtaking,
  'claims that come twice': (events, random) =>
    events.flatMap((event) => (event.type === 'claim' && random() < 0.1 ? [event, event] : event)),
  'a client clock that is set now and then': resettingClocks,
  'no tick rate': (events) => events.map(({ tickRate, ...event }) => event),
};
