import { expect, onTestFinished, test } from 'vitest';
import { fileWith } from '../server/import/support';
import { launchBrowser, openPage, seriousViolations } from '../support/browser';
import { startCollector } from '../support/collector';

test('a dropped table is mapped, previewed and imported', async () => {
  const [collector, browser] = await Promise.all([startCollector(), launchBrowser()]);
  onTestFinished(async () => void (await Promise.all([browser.close(), collector.close()])));
  const { page, problems } = await openPage(browser);
  await page.goto(`${collector.url}/import`);
  await page.setInputFiles('input[type=file]', fileWith('t_ms,player,x,y\n0,ann,32,64\n50,ann,48,64\n', 'match.csv'));
  await page.getByText('may run along the grid').waitFor();
  await page.getByLabel('Field of x').selectOption('col');
  await page.getByLabel('Field of y').selectOption('row');
  await page.getByLabel('Units in a tile').fill('32');
  await page.getByRole('table', { name: 'First events' }).getByText('1.5').waitFor();
  expect(await seriousViolations(page)).toEqual([]);
  await page.getByRole('button', { name: 'Import', exact: true }).click();
  await page.getByText('Stored and diagnosed 3 events').waitFor();
  const { items } = await collector.getJson('/api/v1/sessions');
  expect(await collector.eventsOf(items[0].id)).toMatchObject([{ player: 'ann' }, { col: 1, row: 2 }, { col: 1.5 }]);
  expect(problems).toEqual([]);
}, 120_000);
