// npm run bench:live [-- chart|screen]. BENCH_PLAYERS and BENCH_SECONDS change the size of `screen`.
import { benchLongChart } from './long-chart';
import { benchTimeToScreen } from './time-to-screen';

const PARTS = { chart: benchLongChart, screen: benchTimeToScreen };
const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS);
for (const name of names) {
  if (!PARTS[name]) throw new Error(`there is no part "${name}"; choose from ${Object.keys(PARTS).join(', ')}`);
  await PARTS[name]();
}
