import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { sortRows } from '@/lib/track/order';
import { Link } from '@/lib/track/path';
import { lastAtOrBefore, lastBefore } from '@/lib/track/search';
import { Track } from '@/lib/track/track';
import { appendEvent } from '@/lib/wire/event-rows';
import { Rows } from '@/lib/wire/rows';
import { joinOf, T0, walkOf } from '../../support/walks';

function trackOf(events, { join = {}, gaps = [] } = {}) {
  const rows = new Rows();
  for (const event of events) appendEvent(rows, { session: 'a', ...event });
  return new Track({ id: 'a', join: joinOf('a', join), start: T0, end: T0 + 60_000 }, sortRows(rows), gaps);
}

function placeAt(path, ms) {
  const point = { col: 0, row: 0 };
  return path.locate(T0 + ms, point) ? [point.col, point.row] : undefined;
}

const pos = (ms, col, row = 10) => ({ type: 'pos', t: T0 + ms, col, row });
const claim = (ms, col, fields = {}) => ({ type: 'claim', t: T0 + ms, col, row: 10, ...fields });

describe('a position between two samples', () => {
  it('is interpolated along a walk, unknown before it and held after it', () => {
    const { server } = trackOf([pos(0, 0), pos(100, 1), pos(200, 1, 11)]);
    expect([-1, 25, 150, 900].map((ms) => placeAt(server, ms))).toEqual([undefined, [0.25, 10], [1, 10.5], [1, 11]]);
  });

  it('holds across a teleport, however short', () => {
    const teleport = { type: 'effect', id: 'e', kind: 'teleport', t: T0 + 150, to: [2.4, 10] };
    const { server } = trackOf([pos(0, 0), pos(100, 0.4), teleport, pos(200, 2.4), pos(300, 2.8)]);
    expect([...server.links]).toEqual([Link.Break, Link.Walk, Link.Jump, Link.Walk]);
    expect(placeAt(server, 199)).toEqual([0.4, 10]);
  });

  it("puts the client's jump where it obeyed, a round trip later", () => {
    const teleport = { type: 'effect', id: 'e', kind: 'teleport', t: T0 + 50, to: [3, 10] };
    const { client } = trackOf([claim(0, 0), teleport, claim(100, 0.4), claim(200, 0.8), claim(300, 3)]);
    expect([...client.links]).toEqual([Link.Break, Link.Walk, Link.Walk, Link.Jump]);
  });

  it('holds across a respawn that no event announces', () => {
    const { server } = trackOf([...walkOf('a', 20), pos(1000, 40), pos(1050, 40.2)]);
    expect(server.links[20]).toBe(Link.Jump);
    expect(server.links.filter((link) => link === Link.Walk)).toHaveLength(20);
  });

  it('still walks where samples are a second and several tiles apart', () => {
    const { server } = trackOf(walkOf('a', 10, { stepMs: 1000 }));
    expect(placeAt(server, 2500)).toEqual([10, 10]);
  });

  it('is not joined across a map change, even to the same tile', () => {
    const move = { type: 'effect', id: 'e', kind: 'map', map: 'cave', t: T0 + 150, to: [0.8, 10] };
    const track = trackOf([pos(0, 0), pos(100, 0.4), move, pos(200, 0.8), pos(300, 1.2)]);
    expect(track.server.links[2]).toBe(Link.Break);
    expect([149, 150].map((ms) => track.whereaboutsAt(T0 + ms).map)).toEqual(['town', 'cave']);
  });

  it("is not joined across its own gap or its server's, and ignores another session's", () => {
    const gap = { start: T0 + 110, end: T0 + 190, reason: 'lost' };
    const linkWith = (session) =>
      trackOf([pos(0, 0), pos(100, 0.4), pos(200, 0.8), pos(300, 1.2)], { gaps: [{ ...gap, session }] }).server.links;
    expect([...linkWith('a')]).toEqual([Link.Break, Link.Walk, Link.Break, Link.Walk]);
    expect([undefined, 'b'].map((session) => linkWith(session)[2])).toEqual([Link.Break, Link.Walk]);
  });

  it('holds for an army, which is still there after a long silence', () => {
    const track = trackOf([pos(0, 5), pos(1000, 6)], { join: { motion: 'steps' } });
    expect([999, 1000].map((ms) => placeAt(track.server, ms)[0])).toEqual([5, 6]);
    expect(track.isPresentAt(T0 + 3_600_000)).toBe(true);
  });

  it.each(['NaN', 'Infinity', 1e300])('is no place at %s, which is kept as evidence', (col) => {
    const track = trackOf([pos(0, 0), pos(100, col), pos(200, 0.8)]);
    expect([50, 150, 200].map((ms) => placeAt(track.server, ms))).toEqual([[0, 10], undefined, [0.8, 10]]);
    expect(track.posAt(T0 + 150).col).toBe(col);
  });
});

it("measures a claim against its expected pair, or else against the server's position then", () => {
  const track = trackOf([pos(0, 0), claim(50, 2), pos(100, 1), claim(100, 2, { expected: [2, 13] })]);
  expect([0, 1].map((index) => track.disagreementOf(index).tiles)).toEqual([1.5, 3]);
});

it('knows who was synced at any moment, backwards too', () => {
  const track = trackOf([
    { type: 'aoi', t: T0 + 10, enter: ['b', 'c'] },
    { type: 'aoi', t: T0 + 20, enter: ['d'], exit: ['b'] },
  ]);
  expect([25, 15, 5].map((ms) => track.syncedAt(T0 + ms))).toEqual([new Set('cd'), new Set('bc'), undefined]);
});

it('finds by binary search what a scan finds', () => {
  const small = fc.integer({ min: -5, max: 20 });
  const property = fc.property(fc.array(small), small, (values, limit) => {
    values.sort((one, other) => one - other);
    expect(lastAtOrBefore(values, limit)).toBe(values.findLastIndex((value) => value <= limit));
    expect(lastBefore(values, limit)).toBe(values.findLastIndex((value) => value < limit));
  });
  fc.assert(property, { seed: 1 });
});
