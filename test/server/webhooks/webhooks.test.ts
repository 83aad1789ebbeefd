import { createHmac } from 'node:crypto';
import { expect, it, onTestFinished } from 'vitest';
import { startReceiver } from '../../support/receiver';
import { startRig } from '../operations/rig';

const messageOf = (id, text = 'Hello') => ({ id, event: 'alert.fired', text, path: '/?server=a&build=b' });

async function hook(rig, statusOf = undefined, format = 'json') {
  const receiver = await startReceiver(statusOf);
  onTestFinished(receiver.close);
  const added = await rig.collector.sendJson('POST', '/api/v1/alert-webhooks', {
    name: 'Hook',
    url: receiver.url,
    format,
  });
  return { ...receiver, ...(await added.json()), ids: () => receiver.requests.map(({ json }) => json.id) };
}

it('signs a test message, and never shows the URL or the secret again', async () => {
  const rig = await startRig();
  const { id, secret, requests } = await hook(rig);
  expect(await (await rig.collector.sendJson('POST', `/api/v1/alert-webhooks/${id}/test`)).json()).toMatchObject({
    error: null,
  });
  const [{ headers, body }] = requests;
  const signature = createHmac('sha256', secret).update(`${headers['isotrace-timestamp']}.${body}`).digest('hex');
  expect(headers['isotrace-signature']).toBe(`sha256=${signature}`);
  expect(JSON.stringify(await rig.get('/alert-webhooks'))).not.toMatch(/secret/);
});

it('retries in order, across a restart', async () => {
  const rig = await startRig();
  const { ids } = await hook(rig, (count) => (count === 1 ? 503 : 200));
  await rig.collector.engine.alertWebhooks.publish(messageOf('first'));
  await rig.collector.engine.alertWebhooks.publish(messageOf('second'));
  const listed = async () => (await rig.get('/alert-webhooks')).items[0];
  await expect.poll(listed).toMatchObject({ waiting: 2, lastAttempt: { error: 'the receiver answered 503' } });
  await rig.restart();
  rig.clock.t += 2000;
  await expect.poll(ids).toEqual(['first', 'first', 'second']);
});

it('lets a receiver that never answers delay no other', async () => {
  const rig = await startRig();
  const dead = await hook(rig, () => null);
  const alive = await hook(rig);
  for (const id of ['1', '2', '3']) await rig.collector.engine.alertWebhooks.publish(messageOf(id));
  await expect.poll(alive.ids).toEqual(['1', '2', '3']);
  await expect.poll(dead.ids).toEqual(['1']);
});

it("keeps a player's text from being Slack's markup", async () => {
  const rig = await startRig();
  const { requests } = await hook(rig, undefined, 'slack');
  await rig.collector.engine.alertWebhooks.publish(messageOf('1', '<!channel> & co'));
  const text = `&lt;!channel&gt; &amp; co <${rig.collector.url}/?server=a&amp;build=b|Open in Isotrace>`;
  await expect.poll(() => requests[0]?.json).toEqual({ text });
});

it('refuses a URL that is not http or https', async () => {
  const { collector } = await startRig();
  const response = await collector.sendJson('POST', '/api/v1/alert-webhooks', { name: 'Hook', url: 'not a URL' });
  expect((await response.json()).error).toContain('"url" must be an http or https URL');
});
