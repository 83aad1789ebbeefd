import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { findPromtool } from '../../../config/system-packages.js';
import { joinOf, T0 } from '../../support/walks';
import { correctionAt, MINUTE, standing, startRig } from './rig';

const RULES_PATH = 'docs/examples/prometheus-rules.yml';

async function startFleet() {
  const rig = await startRig(T0 + MINUTE);
  const playing = (server) => [joinOf(server, { server }), ...standing(server, T0, T0 + MINUTE)];
  await rig.send(playing('dying'));
  rig.clock.t += 20_000;
  await rig.send([...playing('calm'), ...playing('bad "one"'), correctionAt('bad "one"', T0 + 1000)]);
  await rig.send([
    { type: 'tick', server: 'calm', t: rig.clock.t + 30_000, durationMs: 4 },
    { type: 'gap', server: 'calm', t: T0, end: T0 + 500, dropped: 42 },
  ]);
  return rig;
}

it('lists the worst first, and shows silence, loss and skew as such', async () => {
  const rig = await startFleet();
  expect((await rig.get('/servers')).items).toMatchObject([
    { server: 'dying', state: 'silent', players: null, recent: null },
    { server: 'bad "one"', state: 'reporting', players: 1, recent: { total: { rate: 1 } } },
    { server: 'calm', droppedEvents: 42, skewMs: 30_000, recent: { total: { rate: 0 } } },
  ]);
  rig.clock.t += MINUTE;
  expect(await rig.get('/sessions/dying')).toMatchObject({ closed: true, live: false });
});

it('remembers a silent server across a restart, until it is retired', async () => {
  const rig = await startFleet();
  expect((await rig.collector.sendJson('POST', '/api/v1/servers/calm/retire')).status).toBe(409);
  await rig.restart();
  const silent = async () =>
    (await rig.get('/servers')).items.filter(({ state }) => state === 'silent').map(({ server }) => server);
  expect(await silent()).toContain('dying');
  await rig.collector.sendJson('POST', '/api/v1/servers/dying/retire');
  await rig.restart();
  expect(await silent()).toEqual(['bad "one"', 'calm']);
});

it('serves metrics that promtool passes, and that the example rules name', async () => {
  const text = await (await (await startFleet()).collector.request('/metrics')).text();
  const check = spawnSync(findPromtool(), ['check', 'metrics'], { input: text, encoding: 'utf8' });
  expect([check.status, check.stdout + check.stderr]).toEqual([0, '']);
  expect(text).toContain('isotrace_corrections_total{server="bad \\"one\\""} 1');
  expect(text).toContain('isotrace_corrections_total{server="calm"} 0');
  expect(text).toContain('isotrace_server_up{server="dying"} 0');
  expect(text).not.toContain('isotrace_players_online{server="dying"}');
  expect(text).not.toContain('player-calm');

  expect(spawnSync(findPromtool(), ['check', 'rules', RULES_PATH]).status).toBe(0);
  for (const name of readFileSync(RULES_PATH, 'utf8').match(/isotrace_\w+/g)) expect(text).toContain(`# TYPE ${name} `);
});
