import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';

/**
 * A real HTTP hop in front of a collector. `mode` says what it does with a request, and `script` overrides that
 * for the next few: `pass`, `reset`, `hang`, `lose-answer` (stored, but the sender never hears), or
 * `{ status, headers, body }` to answer itself.
 */
export async function startUnreliableLink(collectorUrl) {
  const server = createServer(async (request, response) => {
    const body = await buffer(request).catch(() => undefined);
    if (!body) return;
    const mode = link.script.shift() ?? link.mode;
    const { 'idempotency-key': key, 'content-type': contentType, authorization } = request.headers;
    link.requests.push({ key, body, authorization, path: request.url, at: performance.now(), mode });
    if (mode === 'hang') return;
    if (mode.status) return response.writeHead(mode.status, mode.headers).end(mode.body);
    if (mode === 'reset') return request.socket.destroy();
    try {
      const headers = { 'Content-Type': contentType, ...(key && { 'Idempotency-Key': key }) };
      const answer = await fetch(`${collectorUrl}/api/v1/events`, { method: 'POST', headers, body });
      const text = await answer.text();
      if (mode === 'lose-answer') request.socket.destroy();
      else response.writeHead(answer.status).end(text);
    } catch {
      request.socket.destroy();
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const link = {
    url: `http://127.0.0.1:${server.address().port}`,
    mode: 'pass',
    script: [],
    requests: [],
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
  return link;
}
