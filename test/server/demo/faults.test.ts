import { describe, expect, it } from 'vitest';
import { CAUSES } from '@/lib/model/finding';
import { findEventError } from '@/lib/model/validate-event';
import { BRIDGE, FAULTS, riverside } from '@/server/demo/game';
import { distance, pairsOf, placeOf, QUIET, record } from './record';

const START_MS = 5000;
const DURATION_MS = 25_000;

/** One player with a fault for a while, and a bystander. */
async function withFault(fault, rules = {}, player = {}) {
  const run = await record(
    {
      players: [
        { id: 'p', ...player },
        { id: 'bystander', spawn: player.spawn },
      ],
      rules: { effectsPerMinute: 0, report: QUIET, ...rules },
      faults: [{ player: 'p', startMs: START_MS, durationMs: DURATION_MS, ...fault }],
    },
    45_000,
  );
  const of = (type) => run.of(type, 'p.1');
  const start = run.game.startTime + START_MS;
  const during = (events) => events.filter(({ t }) => t > start + 2000 && t < start + DURATION_MS);
  return { ...run, all: run.of, of, start, during, truth: run.game.truth[0] };
}

const widestGap = (events) =>
  pairsOf(events).reduce((widest, pair) => (pair[1].t - pair[0].t > widest[1].t - widest[0].t ? pair : widest));
const slope = (events, field) => (events.at(-1)[field] - events[0][field]) / (events.at(-1).t - events[0].t);
const lengthOf = (events) =>
  pairsOf(events).reduce((sum, [before, after]) => sum + distance(placeOf(before), placeOf(after)), 0);

it('has a fault for every cause of the contract', () => {
  expect(CAUSES.filter((cause) => !(cause in FAULTS))).toEqual([]);
});

describe('corrections come from the machinery', () => {
  const onBoth = `network-stall effect-in-flight client-stall frame-reset speed-mismatch limit-too-low swapped-axes
    swapped-world-axes index-width speed-hack clock-hack teleport-hack wall-hack root-ignored`.split(/\s+/);
  const cases = [
    ...onBoth.flatMap((kind) => ['resimulate', 'validate'].map((authority) => ({ kind, authority }))),
    ...['frame-offset', 'precision-drift', 'anchor-offset', 'rounding', 'unknown'].map((kind) => ({
      kind,
      authority: 'resimulate',
    })),
    { kind: 'frame-offset', variant: 'turn', authority: 'resimulate' },
    { kind: 'speed-mismatch', variant: 'haste', authority: 'validate' },
    { kind: 'speed-mismatch', variant: 'dash', authority: 'resimulate' },
  ];

  it.each(cases)(
    '$kind $variant on a server that does $authority: only for that player, and only then',
    async ({ authority, ...fault }) => {
      const { of, all, events, truth, start } = await withFault(fault, { authority });
      const times = of('correction').map(({ t }) => t);
      expect(times.length).toBeGreaterThan(0);
      expect(times).toEqual(truth.correctionTimes);
      const { acted } = truth.faults.find(({ kind }) => kind === fault.kind);
      expect(acted[0].start).toBeGreaterThanOrEqual(start);
      expect(times[0]).toBeGreaterThanOrEqual(acted[0].start);
      expect(times.at(-1)).toBeLessThan(start + DURATION_MS + 6000);
      expect(all('correction', 'bystander.1')).toEqual([]);
      expect(events.map(findEventError).filter(Boolean)).toEqual([]);
    },
  );

  it.each(['speed-hack', 'teleport-hack', 'wall-hack', 'root-ignored', 'network-stall'])(
    'a trusting server lets %s pass',
    async (kind) => {
      const { of, truth } = await withFault({ kind }, { authority: 'trust' });
      expect(truth.faults[0].acted).not.toEqual([]);
      expect(of('correction')).toEqual([]);
    },
  );
});

describe('symptoms', () => {
  it('network-stall: silence and a burst, while the client’s clock ran evenly', async () => {
    const { of } = await withFault({ kind: 'network-stall', magnitude: 5000, durationMs: 1 });
    const [before, after] = widestGap(of('claim'));
    expect(after.t - before.t).toBeGreaterThan(4900);
    expect(after.clientT - before.clientT).toBeLessThan(200);
    expect(of('claim').filter(({ t }) => t >= after.t && t < after.t + 120).length).toBeGreaterThan(25);
  });

  it('client-stall: the same silence, with a jump in the client’s clock', async () => {
    const [before, after] = widestGap((await withFault({ kind: 'client-stall', durationMs: 1 })).of('claim'));
    expect(after.clientT - before.clientT).toBeGreaterThan(3400);
  });

  it.each(['login', 'every-frame', 'every-second'])(
    'server-stall under %s: ticks stop, then catch up, and many suffer',
    async (clock) => {
      const faults = [{ kind: 'server-stall', startMs: START_MS, durationMs: 1 }];
      const { of, game } = await record({ players: 10, rules: { clock, report: QUIET }, faults }, 15_000);
      const [before, after] = widestGap(of('tick'));
      expect(after.t - before.t).toBe(3500);
      expect(of('tick')).toHaveLength(15 * 18);
      expect(new Set(of('correction').map(({ session }) => session)).size).toBeGreaterThanOrEqual(5);
      expect(game.truth.every((truth) => truth.faults.some(({ kind }) => kind === 'server-stall'))).toBe(true);
    },
  );

  it('a slow server falls behind its clients, unless they are held to its theoretical frame', async () => {
    const counts = [];
    for (const clock of ['login', 'every-second']) {
      const faults = [{ kind: 'server-stall', variant: 'slow' }];
      counts.push(
        (await record({ players: 3, rules: { clock, effectsPerMinute: 0, report: QUIET }, faults }, 15_000)).of(
          'correction',
        ).length,
      );
    }
    expect(counts[0]).toBeGreaterThan(5);
    expect(counts[1]).toBe(0);
  });

  it.each([
    ['clock-drift', 1.009],
    ['clock-hack', 1.3],
  ])('%s: the client’s clock and frames run at %f', async (kind, magnitude) => {
    const { of, during } = await withFault(
      { kind, magnitude, durationMs: 40_000 },
      { clock: 'login' },
      { link: { rttMs: 10, jitterMs: 0 } },
    );
    expect(slope(during(of('claim')), 'clientT')).toBeCloseTo(magnitude, 2);
    expect((slope(during(of('claim')), 'clientFrame') * 1000) / 18).toBeCloseTo(magnitude, 2);
    expect(of('correction')[0].reason).toBe('frame ahead');
  });

  it.each(['speed-hack', 'speed-outlier', 'limit-too-low'])(
    '%s of 1.1 behind 1.5 s of ping covers a tenth more ground',
    async (kind) => {
      const { of, during } = await withFault(
        { kind, magnitude: 1.1 },
        { authority: 'trust' },
        { link: { rttMs: 1500 } },
      );
      const claims = during(of('claim'));
      expect(lengthOf(claims) / ((claims.at(-1).clientT - claims[0].clientT) / 1000) / 4).toBeCloseTo(1.09, 1);
      expect(Math.abs(claims[0].rttMs - 1500)).toBeLessThan(20);
    },
  );

  it('frame-offset: one stride out, at a cast', async () => {
    const { of } = await withFault({ kind: 'frame-offset' });
    const [{ from, to, t }] = of('correction');
    expect(distance(from, to)).toBeCloseTo(4 / 18, 2);
    expect(of('effect').some((effect) => effect.kind === 'skill' && effect.t === t)).toBe(true);
  });

  it('frame-reset: the client counts from zero after a map change', async () => {
    const { of } = await withFault({ kind: 'frame-reset' });
    const reset = of('claim').find(({ clientFrame }) => clientFrame === 0);
    expect(reset.t - of('effect').find(({ kind }) => kind === 'map').t).toBeLessThan(300);
  });

  it('precision-drift: the error creeps up to the tolerance', async () => {
    const { of } = await withFault({ kind: 'precision-drift' });
    const errors = of('claim').map((claim) => distance(claim.expected, placeOf(claim)));
    expect(Math.max(...errors)).toBeLessThan(0.065);
    expect(Math.max(...pairsOf(errors).map(([before, after]) => after - before))).toBeLessThan(0.015);
  });

  it.each([
    ['swapped-axes', ([col, row]) => [row, col]],
    ['swapped-world-axes', ([col, row]) => [1.25 * col - 0.75 * row, 0.75 * col - 1.25 * row]],
    ['anchor-offset', ([col, row]) => [col + 0.5, row + 0.5]],
    ['index-width', ([col, row]) => [col + Math.round(row), row]],
  ])('%s: each claim is the true place, misread', async (kind, misread) => {
    const [{ from, to }] = (await withFault({ kind, startMs: 0 }, {}, { spawn: [24, 57] })).of('correction');
    expect(distance(from, misread(to))).toBeLessThan(0.002);
  });

  it('rounding: whole tiles, never more than one short', async () => {
    const offsets = (await withFault({ kind: 'rounding' }))
      .of('correction')
      .slice(1, -1)
      .map(({ from, to }) => `${from[0] - to[0]},${from[1] - to[1]}`);
    expect(offsets.length).toBeGreaterThan(5);
    expect(offsets.filter((offset) => !['-1,0', '0,-1', '-1,-1'].includes(offset))).toEqual([]);
  });

  it('teleport-hack: jumps that no effect explains', async () => {
    const { of } = await withFault({ kind: 'teleport-hack', magnitude: 10 }, { authority: 'trust' });
    expect(pairsOf(of('pos')).filter(([before, after]) => distance(placeOf(before), placeOf(after)) > 9)).toHaveLength(
      5,
    );
    expect(of('effect')).toEqual([]);
  });

  it('wall-hack: positions inside walls', async () => {
    const { of } = await withFault({ kind: 'wall-hack' }, { authority: 'trust' }, { spawn: [38, 46] });
    expect(
      of('pos').filter(({ col, row }) => riverside().isBlocked(Math.round(col), Math.round(row))).length,
    ).toBeGreaterThan(30);
  });

  it('root-ignored: it confirms the root, and walks on', async () => {
    const { of } = await withFault({ kind: 'root-ignored' }, { authority: 'trust' });
    const [{ t }] = of('ack');
    expect(lengthOf(of('claim').filter((claim) => claim.t > t && claim.t < t + 2900))).toBeGreaterThan(9);
  });

  it('seen-offset: others are shown where they are not', async () => {
    const { of, all, start } = await withFault({ kind: 'seen-offset' }, { report: { seen: true }, aoiRadius: 9000 });
    const errorOf = (seen) => distance(placeOf(seen), placeOf(all('pos', seen.target).find(({ t }) => t >= seen.t)));
    expect(
      Math.max(
        ...of('seen')
          .filter(({ t }) => t < start)
          .map(errorOf),
      ),
    ).toBeLessThan(1);
    expect(
      Math.min(
        ...of('seen')
          .filter(({ t }) => t > start + 500 && t < start + DURATION_MS)
          .map(errorOf),
      ),
    ).toBeGreaterThan(2);
  });

  it.each(['claim', 'change'])('cooldown-mismatch, with data on each %s: only the cooldown differs', async (dataOn) => {
    const { of } = await withFault({ kind: 'cooldown-mismatch' }, { dataOn, report: { data: true } });
    const differing = of('pos').flatMap(({ t, data }) => {
      const claimed = data && of('claim').findLast((claim) => claim.t === t && claim.data).data;
      return Object.keys(data ?? {}).filter((name) => claimed[name] !== data[name]);
    });
    expect(new Set(differing)).toEqual(new Set(['cooldown']));
    expect(of('correction')).toEqual([]);
  });

  it('trap-tile: every correction is in one place', async () => {
    const walker = { spawn: [50, 44], route: ['east bank', 'east gate'] };
    const corrections = (await withFault({ kind: 'trap-tile' }, {}, walker)).of('correction');
    expect(corrections.length).toBeGreaterThan(4);
    expect(Math.max(...corrections.map(({ to }) => distance(to, BRIDGE)))).toBeLessThan(2);
  });

  it('a ping past the 2 s window is put down to the network', async () => {
    const players = [{ id: 'p', link: { rttMs: 2200 } }];
    const [truth] = (await record({ players, rules: { effectsPerMinute: 0, report: QUIET } }, 10_000)).game.truth;
    expect(truth.correctionTimes.length).toBeGreaterThan(0);
    expect(truth.faults).toMatchObject([{ kind: 'network-stall', injected: undefined }]);
  });

  it('a poor link stalls by itself, and the truth says so', async () => {
    const players = [{ id: 'p', link: { stallsPerMinute: 6, stallMs: 6000 } }];
    const [{ correctionTimes, faults }] = (
      await record({ players, rules: { effectsPerMinute: 0, report: QUIET } }, 60_000)
    ).game.truth;
    expect(faults).toMatchObject([{ kind: 'network-stall', injected: undefined }]);
    expect(correctionTimes.length).toBeGreaterThan(0);
    expect(correctionTimes.filter((t) => !faults[0].acted.some(({ end }) => Math.abs(t - end) < 1000))).toEqual([]);
  });
});
