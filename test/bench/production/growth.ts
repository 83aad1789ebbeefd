import { seededRandom } from '../../support/random';
import { COMPACT, folderBytes, sendAll, startIsotrace } from './collectors';
import { recordCrowds } from './crowd';
import { percentile, report, shown } from './figures';
import { replayPaths, timeRequest } from './queries';

const PLAYERS = 500;
const ROUND_SECONDS = 180;
const ROUND_SPACING_MS = 3_600_000;
const QUERY_ROUNDS = 60;
const STARTS = 7;
const FIRST_T = Date.now() - 12 * ROUND_SPACING_MS;

/** Each round is new players in an hour of their own. */
async function storeRounds(count) {
  const collector = await startIsotrace();
  for (let round = 0; round < count; round++) {
    const startT = FIRST_T + round * ROUND_SPACING_MS;
    const recordings = await recordCrowds({
      servers: 1,
      seconds: ROUND_SECONDS,
      startT,
      players: PLAYERS,
      sessionPrefix: `r${round}`,
    });
    await sendAll(collector.url, recordings, COMPACT, `round-${round}-`);
    await collector.finish();
  }
  await collector.stop();
  return collector.data;
}

function pathsOf(rounds, random) {
  const round = Math.floor(random() * rounds);
  const session = `r${round}s0-${Math.floor(random() * PLAYERS)}`;
  const startT = FIRST_T + round * ROUND_SPACING_MS;
  const t = startT + Math.floor(random() * ROUND_SECONDS * 1000);
  const { outline, own, near } = replayPaths(session, t);
  return {
    'the list of sessions': '/sessions?limit=50',
    "a player's sessions": `/sessions?player=p-${session}`,
    'a search by name': `/sessions?search=${session}&limit=50`,
    'the list of findings': '/findings?limit=50',
    "a player's findings": `/findings?player=p-${session}`,
    'the list of problems': '/problems',
    "an hour's problems on one server": `/problems?server=s0&start=${startT}&end=${startT + ROUND_SPACING_MS - 1}`,
    "a server's problems of all time": '/problems?server=s0',
    "a minute of a session's events": `/sessions/${session}/events?start=${t}&end=${t + 60_000}`,
    "a replay's outline": outline,
    "a replay's window": own,
    'its neighbours': near,
    "an hour's chart": `/series?start=${startT}&end=${startT + ROUND_SPACING_MS}`,
  };
}

/** The two stores take turns, so that a change in the machine's load falls on both. */
export async function benchGrowth() {
  console.log('Ten times the stored data: medians');
  const stores = [];
  for (const rounds of [1, 10])
    stores.push({ rounds, data: await storeRounds(rounds), times: new Map(), random: seededRandom(1) });
  const note = ({ times }, what, ms) => times.set(what, [...(times.get(what) ?? []), ms]);

  for (let start = 0; start < STARTS; start++) {
    for (const store of stores) {
      await store.collector?.stop();
      const startedAt = performance.now();
      store.collector = await startIsotrace(store.data);
      note(store, 'start-up', performance.now() - startedAt);
    }
  }
  for (let round = 0; round < QUERY_ROUNDS; round++) {
    for (const store of stores) {
      for (const [what, path] of Object.entries(pathsOf(store.rounds, store.random))) {
        note(store, what, await timeRequest(store.collector.url, path));
      }
    }
  }
  for (const { collector } of stores) await collector.stop();

  const [small, large] = stores;
  report('stored', `${shown(folderBytes(large.data) / 1e6)} MB`, `against ${shown(folderBytes(small.data) / 1e6)} MB`);
  for (const what of small.times.keys()) {
    const [smallMs, largeMs] = stores.map(({ times }) => percentile(times.get(what), 0.5));
    report(what, `${shown(largeMs)} ms`, `${shown(largeMs / smallMs)}× the ${shown(smallMs)} ms of the small store`);
  }
}
