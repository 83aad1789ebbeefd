import { build } from 'esbuild';
import { openPage } from '../browser';

/** Draws a map with the dashboard's own layers, through a camera that the test chooses. */
const SOURCE = `
  import { loadMapArt } from '@/app/map/map-art';
  import { MapView } from '@/app/map/map-view';
  import { Scenery } from '@/app/map/scenery';
  import { terrainLayer } from '@/app/map/layers/terrain';
  import { objectsLayer } from '@/app/map/layers/objects';

  window.drawMap = async ({ map, width, height, camera, t = 0, actors = [] }) => {
    const scene = await (await fetch('/api/v1/maps/' + map + '/scene')).json();
    const scenery = new Scenery(scene, [await loadMapArt(scene.periods[0].geometry.version)]);
    const canvas = document.body.appendChild(document.createElement('canvas'));
    Object.assign(canvas.style, { width: width + 'px', height: height + 'px' });
    const draw = ({ context }, x, y) => {
      context.fillStyle = '#ff00ff';
      context.fillRect(x - 6, y - 24, 12, 26);
    };
    const view = new MapView();
    view.setContent(scenery, [terrainLayer, objectsLayer(() => actors.map((actor) => ({ ...actor, draw })))]);
    view.setTime(t);
    view.attach(canvas);
    view.setCamera(camera);
    await new Promise((resolve) => view.on('draw', ({ isRough }) => isRough || resolve()));
    window.view = view;
  };
  window.colorAt = (col, row, rise = 0) => {
    const { viewport, canvas } = window.view;
    return [...canvas.getContext('2d').getImageData(viewport.x(col, row), viewport.y(col, row) - rise, 1, 1).data];
  };
`;

export async function openStage(browser, url) {
  const { outputFiles } = await build({
    stdin: { contents: SOURCE, resolveDir: process.cwd() },
    bundle: true,
    write: false,
    tsconfig: 'tsconfig.json',
  });
  const { page } = await openPage(browser);
  await page.route('**/stage', (route) => route.fulfill({ contentType: 'text/html', body: '<body>' }));
  await page.goto(new URL('/stage', url).href);
  await page.addScriptTag({ content: outputFiles[0].text });
  return page;
}
