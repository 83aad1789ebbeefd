import { request } from 'node:http';
import { text } from 'node:stream/consumers';

export const PASSWORD = 'correct horse battery';

export async function logIn(collector, name, password = PASSWORD) {
  const response = await collector.sendJson('POST', '/api/v1/login', { name, password });
  if (!response.ok) throw new Error(`signing in answered ${response.status}: ${await response.text()}`);
  return { Cookie: response.headers.get('set-cookie').split(';')[0] };
}

/** Adds a user, and gives the headers of their browser. */
export async function signedIn(collector, name, role) {
  await collector.engine.access.addUser({ name, role, password: PASSWORD });
  return logIn(collector, name);
}

export async function bearing(collector, name, scope) {
  const { secret } = await collector.engine.access.createToken({ name, scope });
  return { Authorization: `Bearer ${secret}` };
}

/** A request to the collector with any headers at all, which `fetch` does not allow. */
export function rawRequest(collector, path, headers, { method = 'GET', body = undefined } = {}) {
  return new Promise<{ status; headers; text }>((resolve, reject) => {
    request(collector.url + path, { method, headers, agent: false }, async (response) => {
      resolve({ status: response.statusCode, headers: response.headers, text: await text(response) });
    })
      .on('error', reject)
      .end(body);
  });
}
