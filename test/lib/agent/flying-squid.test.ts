import { expect, onTestFinished, test } from 'vitest';
import { startCollector } from '../../support/collector';
import { playFlyingSquid } from '../../support/flying-squid';

test('the flying-squid example records a real client being pulled back', async () => {
  const collector = await startCollector();
  onTestFinished(collector.close);
  const game = await playFlyingSquid(collector.url);

  const { items } = await collector.getJson('/api/v1/sessions');
  expect(items).toMatchObject([{ name: 'walker', server: 'flying-squid', map: 'overworld', closed: true }]);
  const events = await collector.eventsOf(items[0].id);
  const ofType = (wanted) => events.filter(({ type }) => type === wanted);
  expect(ofType('correction').map(({ from, to }) => ({ from, to }))).toEqual(game.corrections);
  expect(game.corrections.map(({ to }) => to)).toContainEqual(game.clientPutAt);
  expect(game.clientPutAt.map(Math.round)).toEqual([19, 12]);
  expect(ofType('pos')[0]).toMatchObject({ col: 8, row: 12, height: 5 });
  expect(Math.max(...ofType('pos').map(({ col }) => col))).toBeLessThanOrEqual(19.5);
  expect(Math.max(...ofType('claim').map(({ col }) => col))).toBeGreaterThan(19.5);
  expect(game.stats).toMatchObject({ rejected: 0, dropped: 0 });
});
