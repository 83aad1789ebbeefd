import { describe, expect, test } from 'vitest';
import { findingsOf } from '../diagnose/support/diagnose';
import { minetestWalk, QUAKE_MATCHES, quakeMatch, suspectsIn } from '../diagnose/support/recordings';
import { hasRealData } from '../support/shared-data';

describe.skipIf(!hasRealData)('diagnosis of real recordings', () => {
  test('names the four Minetest episodes, and finds nothing else', async () => {
    const { events, labels } = minetestWalk();
    expect(await findingsOf(events)).toMatchObject(labels);
  });

  test.each(QUAKE_MATCHES)('finds nothing in %s without a limit', async (name) => {
    expect(await findingsOf(quakeMatch(name))).toEqual([]);
  });

  test('blames the nominal limit that all eight QuakeWorld players exceed', async () => {
    const findings = await findingsOf(quakeMatch('qw_4on4_dm2', { speed: 10 }));
    expect(new Set(findings.map(({ cause }) => cause))).toEqual(new Set(['limit-too-low']));
  });

  test.each([undefined, 10])('singles out a track at double speed, with the limit %s', async (speed) => {
    expect(suspectsIn(await findingsOf(quakeMatch('qw_4on4_dm2', { speed, doubled: 'p3' })))).toEqual(['p3']);
  });
});
