import { describe, expect, it, onTestFinished } from 'vitest';
import { launchBrowser, openPage } from '../support/browser';
import { runCli, startCli } from '../support/cli';
import { countNear, placesOfColour, untilPaused, valueShown } from '../support/replay-page';
import { hasRealData, realDataPath } from '../support/shared-data';
import { temporaryFolder } from '../support/temporary-folder';

async function imported(...args) {
  const data = temporaryFolder();
  expect((await runCli(['import', ...args, '--data', data])).code).toBe(0);
  const [{ url, stop }, browser] = await Promise.all([
    startCli(['serve', '--port', '0', '--data', data]),
    launchBrowser(),
  ]);
  onTestFinished(() => Promise.all([browser.close(), stop()]));
  const { items: sessions } = await (await fetch(`${url}/api/v1/sessions`)).json();
  return { url, sessions, ...(await openPage(browser)) };
}

describe.skipIf(!hasRealData)('real recordings', () => {
  it("replay QuakeWorld's eight players together", async () => {
    const columns = ['--columns', 't=t_ms,col=x,row=y,height=z', '--units-per-tile', '32'];
    const { url, sessions, page, problems } = await imported(realDataPath('quakeworld', 'qw_4on4_dm2.csv'), ...columns);
    expect(sessions).toHaveLength(8);
    const { id, start, end, map } = sessions[0];
    const t = Math.round((start + end) / 2);
    await page.goto(`${url}/replay?session=${id}&t=${t}`);
    await untilPaused(page);
    const nearby = page.getByRole('region', { name: 'Nearby' }).getByRole('listitem');
    expect(await nearby.count()).toBe(7);
    const before = await valueShown(page, 'Server');
    const [col, row] = before.match(/-?[\d.]+/g).map(Number);
    expect(
      countNear(await placesOfColour(page, '--server', { col, row, tilePx: 64 }), { col, row }, 0.5),
    ).toBeGreaterThan(20);
    await page.keyboard.press('Space');
    await expect.poll(() => valueShown(page, 'Server')).not.toBe(before);

    await page.goto(`${url}/replay?map=${map}&t=${t}`);
    await untilPaused(page);
    expect(await nearby.count()).toBe(8);
    expect(problems).toEqual([]);
  });

  it("show all of Minetest's corrections on the timeline", async () => {
    const { url, sessions, page, problems } = await imported(realDataPath('minetest', 'walk.ndjson'));
    await page.goto(`${url}/replay?session=${sessions[0].id}`);
    await untilPaused(page);
    await page.keyboard.press('0');
    await expect.poll(() => page.getByRole('region', { name: 'Lanes' }).innerText()).toMatch(/Corrections\s+165/);
    expect(problems).toEqual([]);
  });
});
