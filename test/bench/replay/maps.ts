/** Opening and panning large maps. Run alone with `npx tsx test/bench/replay/maps.ts`, after a build. */
import { pathToFileURL } from 'node:url';
import { launchBrowser, openPage } from '../../support/browser';
import { startCli } from '../../support/cli';
import { pngOf } from '../../support/maps/png';
import { filesOf, GROUND_TILESET, tiledMap, tileLayer } from '../../support/maps/tiled';
import { seededRandom } from '../../support/random';
import { temporaryFolder } from '../../support/temporary-folder';
import { percentile, shown } from '../production/figures';

const OBJECTS = 20_000;
const FRAMES = 60;
/** Presses of +, from the whole map: each is 1.5 times nearer. */
const ZOOM_STEP_PRESSES = 2;
const NEAREST_TILE_PX = 160;

function bigMap(side) {
  const random = seededRandom(side);
  const height = (col, row) => Math.sin(col / 37) + Math.sin(row / 29) + Math.sin((col + row) / 83) + random() * 0.4;
  const ground = tileLayer('ground', side, side, (col, row) => {
    const level = height(col, row);
    return col % 50 === 0 || row % 50 === 0 ? 2 : level < -1.4 ? 3 : level > 2 ? 4 : 1;
  });
  const trees = tileLayer('trees', side, side, () => (random() < 0.03 ? 5 : 0));
  const tilesets = [GROUND_TILESET, { firstgid: 5, image: 'tree.png', tilewidth: 64, tileheight: 96 }];
  const kinds = ['house', 'mill', 'tower', 'depot'];
  const rows = Array.from({ length: OBJECTS }, (_, at) => {
    const [col, row] = [random(), random()].map((share) => Math.floor(share * (side - 3)));
    return `o${at},${kinds[at % 4]},${col},${row},2,2,${at % 40 === 0},true`;
  });
  const building = (color) =>
    pngOf(128, 128, (x, y) => (Math.abs(x - 63.5) / 2 + Math.abs(y - 63.5) < 64 ? color : undefined));
  return filesOf({
    'map.tmj': tiledMap(side, side, [ground, trees], { tilesets }),
    'tree.png': pngOf(64, 96, (x, y) => (Math.abs(x - 31.5) < y / 4 && y < 84 ? [30, 90, 50] : undefined)),
    'objects.csv': `id,kind,col,row,cols,rows,fence,blocks\n${rows.join('\n')}`,
    'house_0.png': building([190, 110, 80]),
    'mill_0.png': building([210, 200, 170]),
    'tower_0.png': building([110, 120, 150]),
  });
}

/** As text, because a bundler's helpers do not exist in the page. */
const PROBE = `
  const frame = () => new Promise(requestAnimationFrame);
  const canvas = () => document.querySelector('canvas[aria-label]');
  const press = (key) => canvas().dispatchEvent(new KeyboardEvent('keydown', { key, bubbles: true, cancelable: true }));
  const settle = async () => {
    do await frame().then(frame);
    while (!canvas() || canvas().ariaBusy !== 'false' || !document.body.textContent.includes('Tiled, isometric'));
    return performance.now();
  };
  window.opened = settle();
  window.zoomIn = (presses) => {
    for (let count = 0; count < presses; count++) press('+');
    return settle();
  };
  window.pan = async (frames) => {
    const box = canvas().getBoundingClientRect();
    const at = { clientX: box.x + box.width / 2, clientY: box.y + box.height / 2, bubbles: true, view: window };
    canvas().dispatchEvent(new MouseEvent('mousedown', at));
    for (let count = 1; count <= frames; count++) {
      const turn = (2 * Math.PI * count) / frames;
      const [clientX, clientY] = [at.clientX + 400 * (Math.cos(turn) - 1), at.clientY + 300 * Math.sin(turn)];
      window.dispatchEvent(new MouseEvent('mousemove', { ...at, clientX, clientY }));
      performance.mark('frame');
      await frame();
    }
    window.dispatchEvent(new MouseEvent('mouseup', at));
  };
`;

/** The processor time of each frame's script, from Chromium's trace: unlike the clock, it holds on a busy machine. */
async function scriptTimes(browser, page, action) {
  await browser.startTracing(page, { categories: ['devtools.timeline', 'blink.user_timing'] });
  await page.evaluate(action);
  const events = JSON.parse(await browser.stopTracing()).traceEvents;
  const marks = events.filter(({ name }) => name === 'frame').sort((one, other) => one.ts - other.ts);
  const calls = events
    .filter(({ name, tid }) => name === 'FunctionCall' && tid === marks[0].tid)
    .sort((one, other) => one.ts - other.ts);
  const times = marks.slice(1).map(() => 0);
  let outerEnd = 0;
  for (const { ts, dur = 0, tdur = dur } of calls) {
    const frame = marks.findLastIndex((mark) => mark.ts <= ts);
    if (ts >= outerEnd && frame in times) times[frame] += tdur / 1000;
    outerEnd = Math.max(outerEnd, ts + dur);
  }
  return times;
}

async function measure(browser, url, side) {
  const body = new FormData();
  for (const [path, bytes] of bigMap(side)) body.append('file', new Blob([bytes]), path);
  const response = await fetch(new URL(`/api/v1/maps/m${side}/imports`, url), { method: 'POST', body });
  if (!response.ok) throw new Error(await response.text());

  const { page } = await openPage(browser);
  await page.addInitScript(PROBE);
  const session = await page.context().newCDPSession(page);
  await session.send('Performance.enable', { timeDomain: 'threadTicks' });
  await page.goto(new URL(`/maps?map=m${side}`, url).href);
  const openMs = await page.evaluate('opened');
  const { metrics } = await session.send('Performance.getMetrics');
  const openCpuMs = 1000 * metrics.find(({ name }) => name === 'TaskDuration').value;
  const zooms = [];
  for (let tilePx = 800 / side; tilePx < NEAREST_TILE_PX; tilePx *= 1.5 ** ZOOM_STEP_PRESSES) {
    const times = await scriptTimes(browser, page, `pan(${FRAMES})`);
    zooms.push({ tilePx, medianMs: percentile(times, 0.5), slowMs: percentile(times, 0.95) });
    await page.evaluate(`zoomIn(${ZOOM_STEP_PRESSES})`);
  }
  await page.context().close();
  const worst = (name) => Math.max(...zooms.map((zoom) => zoom[name]));
  return { openMs, openCpuMs, zooms, medianMs: worst('medianMs'), slowMs: worst('slowMs') };
}

export async function benchMaps({ browser }) {
  const collector = await startCli(['serve', '--port', '0', '--data', temporaryFolder()]);
  try {
    const small = await measure(browser, collector.url, 1000);
    const large = await measure(browser, collector.url, 4000);
    const byZoom = ({ zooms }) =>
      zooms
        .map(({ tilePx, medianMs, slowMs }) => `${shown(tilePx, 2)} px: ${shown(medianMs, 2)}/${shown(slowMs, 2)}`)
        .join(', ');
    const ratio = large.medianMs / small.medianMs;
    return [
      {
        name: '1000×1000 map, 20,000 objects: load to sharp picture',
        value: `${shown(small.openMs)} ms (${shown(small.openCpuMs)} ms of the page's processor time)`,
        target: 'under 1,000 ms',
        isMet: small.openMs < 1000,
      },
      {
        name: 'Script a frame while panning, p95 at the worst zoom',
        value: `${shown(small.slowMs)} ms`,
        target: 'under 8 ms',
        isMet: small.slowMs < 8,
      },
      { name: '  median/p95 in ms, by tile width', value: byZoom(small) },
      {
        name: '4000×4000 against 1000×1000, median at the worst zoom',
        value: `${shown(ratio)}×`,
        target: 'no more (1.1× for noise)',
        isMet: ratio <= 1.1,
      },
      { name: '  median/p95 in ms, by tile width', value: byZoom(large) },
      {
        name: '4000×4000 map: load to sharp picture',
        value: `${shown(large.openMs)} ms (${shown(large.openCpuMs)} ms)`,
      },
    ];
  } finally {
    await collector.stop();
  }
}

if (import.meta.url === pathToFileURL(process.argv[1]).href) {
  const browser = await launchBrowser();
  for (const { name, value } of await benchMaps({ browser }).finally(() => browser.close()))
    console.log(`${name}: ${value}`);
}
