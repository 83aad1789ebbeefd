import { readFileSync } from 'node:fs';
import { realDataPath } from '../../support/shared-data';

const QUAKE_UNITS_PER_TILE = 32;

export const QUAKE_MATCHES = ['qw_4on4_dm2', 'qw_1on1_tron', 'qw_ffa_dm4'];

export function minetestWalk() {
  const read = (name) => readFileSync(realDataPath('minetest', name), 'utf8');
  const events = read('walk.ndjson').trim().split('\n');
  return { events: events.map((line) => JSON.parse(line)), labels: JSON.parse(read('walk.labels.json')) };
}

/** With `doubled`, that player's track is played at twice its speed. */
export function quakeMatch(name, { speed = undefined, doubled = undefined } = {}) {
  const lines = readFileSync(realDataPath('quakeworld', `${name}.csv`), 'utf8')
    .trim()
    .split('\n')
    .slice(1);
  const positions = lines.map((line) => {
    const [t, session, x, y] = line.split(',');
    const [col, row] = [x, y].map((units) => Number(units) / QUAKE_UNITS_PER_TILE);
    return { type: 'pos', session, t: Number(t) / (session === doubled ? 2 : 1), col, row };
  });
  const players = [...new Set(positions.map(({ session }) => session))];
  const joins = players.map((session) => ({
    type: 'join',
    session,
    player: session,
    server: name,
    map: name,
    t: 0,
    ...(speed && { speed }),
  }));
  return [...joins, ...positions];
}

/** The players with a cheat verdict, or far faster than the others. */
export function suspectsIn(findings) {
  return [
    ...new Set(
      findings
        .filter(({ verdict, cause }) => verdict === 'cheat' || cause === 'speed-outlier')
        .map(({ player }) => player),
    ),
  ];
}
