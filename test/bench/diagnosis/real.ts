import { findingsOf } from '../../diagnose/support/diagnose';
import { minetestWalk, QUAKE_MATCHES, quakeMatch, suspectsIn } from '../../diagnose/support/recordings';
import { hasRealData } from '../../support/shared-data';

export async function checkRealData(check) {
  if (!hasRealData) {
    console.log('not run  Minetest and QuakeWorld: the real recordings are absent');
    return;
  }
  const { events, labels } = minetestWalk();
  const told = (episodes) => episodes.map(({ cause, corrections }) => `${cause} (${corrections})`).join(', ');
  const found = told(await findingsOf(events));
  check(found === told(labels), 'the four Minetest episodes, and nothing else', found);

  const runs = [
    ...QUAKE_MATCHES.map((name) => [name, {}]),
    ...[{ speed: 10 }, { doubled: 'p3' }, { speed: 10, doubled: 'p3' }].map((changes) => [QUAKE_MATCHES[0], changes]),
  ];
  for (const [name, changes] of runs) {
    const suspects = suspectsIn(await findingsOf(quakeMatch(name, changes)));
    const target = `${name}${changes.speed ? ' with a limit of 10' : ''}: ${changes.doubled ? 'only the doubled track stands out' : 'nobody accused'}`;
    check(String(suspects) === (changes.doubled ?? ''), target, suspects.join(', ') || 'nobody');
  }
}
