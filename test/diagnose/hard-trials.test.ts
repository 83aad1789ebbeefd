import { expect, onTestFinished, test } from 'vitest';
import { AUDITS } from '@/lib/diagnose/audits';
import { namedCause } from '../bench/diagnosis/scoring';
import { CHEATS, GAMES, honestHour, SETTINGS } from '../bench/diagnosis/trials';
import { findingsOf, findingsOfBatches } from './support/diagnose';
import { ahead, honest, scripted, serverEvents, within } from './support/script';

test.each([
  ['anchor-offset', 'whose claims graze walls', 'demo', 'validate', 900_004],
  ['rounding', 'whose first whole tile is a wall', 'demo', 'validate', 900_007],
  ['rounding', 'whose steps from tile to tile look long', 'demo', 'validate', 900_001],
  ['index-width', 'that leaps sideways at each row', 'arena', 'validate', 900_001],
  ['index-width', 'held at one spot', 'demo', 'validate', 900_008],
  ['swapped-axes', 'with effects among its corrections', 'demo', 'validate', 900_003],
  ['frame-offset', 'whose whole step is taken back', 'demo', 'validate', 900_001],
  ['speed-mismatch', 'where a dash ends one frame’s walk off', 'demo', 'resimulate', 900_005],
  ['speed-hack', 'of a tenth, hidden by turns between claims', 'arena', 'validate', 900_001],
  ['speed-hack', 'of a tenth, corrected at every claim', 'demo', 'resimulate', 900_008],
  ['speed-hack', 'whose error is one frame by chance', 'arena', 'resimulate', 900_007],
  ['speed-hack', 'whose straight steps look like jumps', 'arena', 'validate', 900_004],
  ['wall-hack', 'that is beyond the wall at each claim', 'demo', 'resimulate', 900_005],
  ['wall-hack', 'that leaves a constant offset', 'demo', 'resimulate', 900_007],
  ['wall-hack', 'held beyond a wall', 'demo', 'validate', 900_018],
  ['root-ignored', 'followed by a rest', 'arena', 'validate', 900_016],
  ['root-ignored', 'behind 1.5 s of ping', 'demo', 'resimulate', 900_001],
  ['root-ignored', 'behind 1.5 s of ping, pulled back at each claim', 'arena', 'validate', 900_005],
])('names a case of %s %s', async (kind, _, game, authority, seed) => {
  const { batches, sessions } = await GAMES[game](kind, authority, seed, SETTINGS.hard);
  const findings = await findingsOfBatches(batches);
  expect(namedCause(findings, sessions[0])).toBe(kind);
  expect(findings.some(({ verdict }) => verdict === 'cheat')).toBe(CHEATS.includes(kind));
});

test.each([
  ['whose sparse claims come unevenly or are lost, without a clock', 'arena', 900_155],
  ['who runs more frames than their own time shows', 'demo', 900_244],
  ['who serves a root while catching up', 'demo', 900_254],
  ['who does so without a clock', 'demo', 1_700_041, SETTINGS.reported],
])('accuses nobody %s', { timeout: 60_000 }, async (_, game, seed, settings = SETTINGS.hard) => {
  const { batches } = await honestHour(game, seed, settings);
  expect((await findingsOfBatches(batches)).filter(({ verdict }) => verdict === 'cheat')).toEqual([]);
});

test('does not blame a short hitch for ten seconds of running ahead', async () => {
  const isFast = within(5000, 15_000);
  const client = (ms) => ahead(honest(ms), isFast(ms) ? 0.3 * ((ms % 500) / 100 || 5) : 0);
  const session = scripted({ client, isCorrected: (ms) => isFast(ms) && ms % 500 === 0 });
  const findings = await findingsOf([...serverEvents(20_000, (ms) => !within(4400, 5000)(ms)), ...session]);
  expect(findings.map(({ cause }) => cause)).toEqual(['speed-hack']);
});

test('gives a finding to the corrections of a minute whose measurement throws', async () => {
  AUDITS.push(() => Promise.reject(new TypeError('a fault in a measurement')));
  onTestFinished(() => void AUDITS.pop());
  const session = scripted({ client: (ms) => ahead(honest(ms), 1), isCorrected: within(5000, 5500) });
  expect(await findingsOf([...serverEvents(20_000), ...session])).toMatchObject([
    { kind: 'pull-back', cause: 'unknown', corrections: 5, summary: expect.stringContaining('failed to measure') },
  ]);
});
