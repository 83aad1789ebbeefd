// Players who walk at 50 frames a second until a file appears. Prints each frame's number, then a summary.
import { existsSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { createAgent } from 'isotrace/agent';

const [server, url, stopFile, playerCount, options] = process.argv.slice(2);
const agent = createAgent({ server, url, maxRetryDelayMs: 1000, onError() {}, ...JSON.parse(options) });
const sessions = Array.from({ length: Number(playerCount) }, (_, index) =>
  agent.join({ session: `${server}-${index}`, player: `p${index}`, map: 'plain' }),
);

/** Wall time, less what Linux says that the process spent waiting for a free core. */
function ownMs() {
  const path = '/proc/self/schedstat';
  const waitedNs = existsSync(path) ? Number(readFileSync(path, 'utf8').split(' ')[1]) : 0;
  return performance.now() - waitedNs / 1e6;
}

let frame = 0;
let worstMs = 0;
while (!existsSync(stopFile)) {
  const start = ownMs();
  agent.tick(++frame);
  for (const session of sessions) session.pos(frame / 30, 1);
  console.log(String(frame));
  // The agent also works between frames, so the pause is part of what is timed.
  await sleep(20);
  worstMs = Math.max(worstMs, Math.round(ownMs() - start - 20));
}
const { dropped, retries } = await agent.close(100_000);
console.log(JSON.stringify({ frames: frame, worstMs, dropped, retries }));
