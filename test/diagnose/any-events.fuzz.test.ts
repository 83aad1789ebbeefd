import fc from 'fast-check';
import { expect, test } from 'vitest';
import { CAUSES } from '@/lib/model/finding';
import { joinOf, T0 } from '../support/walks';
import { findingsOf } from './support/diagnose';
import { MAP } from './support/script';

const rarely = (usual, ...odd) =>
  fc.oneof({ weight: 12, arbitrary: usual }, { weight: 1, arbitrary: fc.constantFrom(...odd) });
const number = rarely(
  fc.integer({ min: 0, max: 60 }).map((value) => value / 2),
  -5,
  1e300,
  -1e300,
);
const amount = rarely(fc.integer({ min: 0, max: 5000 }), 0, 1e300);
const coordinate = rarely(number, 'NaN', 'Infinity');
const pair = fc.tuple(coordinate, coordinate);
const id = fc.constantFrom('a', 'b', 'c');
const t = rarely(
  fc.integer({ min: 500, max: 700 }).map((step) => T0 + step * 100),
  T0,
  0,
  1e300,
  -1e300,
);
const of = (type, fields, optional = {}) =>
  fc.record(
    { type: fc.constant(type), t, ...fields, ...optional },
    { requiredKeys: ['type', 't', ...Object.keys(fields)], noNullPrototype: true },
  );
const effect = (kind, fields, optional = {}) => of('effect', { id, kind: fc.constant(kind), ...fields }, optional);
const place = { col: coordinate, row: coordinate };
const claim = of('claim', place, {
  clientFrame: number,
  clientT: amount,
  expected: pair,
  rttMs: number,
  frame: number,
});
const correction = of('correction', { to: pair }, { from: pair });
const event = fc.oneof(
  ...[claim, claim, claim, correction, correction, of('pos', place, { frame: number }), of('pos', place)],
  ...[
    effect('speed', { speed: fc.option(amount) }),
    effect('root', { durationMs: amount }),
    effect('free', {}, { durationMs: amount }),
  ],
  ...[
    effect('dash', { to: pair }),
    effect('teleport', { to: pair }),
    effect('map', { map: id, to: pair }),
    effect('skill', {}),
  ],
  ...[effect('end', { effect: id }), of('ack', { id }), of('march', { to: pair }, { speed: amount })],
);
const joins = fc.constantFrom(
  [],
  [joinOf('s')],
  [joinOf('s', { speed: 4 })],
  [joinOf('s', { speed: 0, motion: 'steps' })],
);

test('whatever a session sends, each correction is in exactly one pull-back, told in words', async () => {
  const property = fc.asyncProperty(joins, fc.array(event, { maxLength: 120, size: 'max' }), async (join, events) => {
    const findings = await findingsOf([MAP, ...join, ...events.map((fields) => ({ ...fields, session: 's' }))]);
    const pullBacks = findings.filter(({ kind }) => kind === 'pull-back');
    const times = events.filter(({ type }) => type === 'correction').map((fields) => fields.t);
    expect(times.map((time) => pullBacks.filter(({ start, end }) => start <= time && time <= end).length)).toEqual(
      times.map(() => 1),
    );
    expect(pullBacks.reduce((total, { corrections }) => total + corrections, 0)).toBe(times.length);
    for (const { cause, summary } of findings) {
      expect(CAUSES).toContain(cause);
      expect(summary).not.toMatch(/undefined|null/);
    }
  });
  // Each run opens a store, so this takes a small share of a fuzz run's count.
  const numRuns = Math.ceil(Number(process.env.FUZZ_RUNS ?? 5000) / 200);
  await fc.assert(property, { seed: 3, numRuns, endOnFailure: true });
});
