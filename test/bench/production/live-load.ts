// Plays crowds into a collector in real time, through real agents, and reports their backlog every few seconds.
import { setTimeout as sleep } from 'node:timers/promises';
import { Crowd, FRAME_MS, PLAYERS_PER_SERVER, TICK_RATE } from './crowd';

const [url, players, seconds] = [process.argv[2], Number(process.argv[3]), Number(process.argv[4])];
const startT = Date.now();
const crowds = [];
for (let place = 0; place < players / PLAYERS_PER_SERVER; place++) {
  crowds.push(new Crowd({ server: `s${place}`, startT, seed: place, url }));
  // Real servers do not flush in step.
  await sleep(10);
}

for (let frame = 1; frame <= seconds * TICK_RATE; frame++) {
  const t = startT + frame * FRAME_MS;
  await sleep(Math.max(0, t - Date.now()));
  for (const crowd of crowds) crowd.step(t);
  if (frame % TICK_RATE !== 0) continue;
  const queuedBytes = crowds.reduce((sum, { agent }) => sum + agent.stats().queuedBytes, 0);
  process.send({ queuedBytes, lateMs: Date.now() - t });
}
const stats = await Promise.all(crowds.map(({ agent }) => agent.close(60_000)));
process.send({ stats }, () => process.disconnect());
