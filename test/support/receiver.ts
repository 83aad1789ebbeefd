import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

/** A webhook receiver on loopback. `statusOf` is given each request's number, and `null` never answers. */
export async function startReceiver(statusOf = (_count) => 200) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const body = await text(request);
    const status = statusOf(requests.push({ headers: request.headers, body, json: JSON.parse(body) }));
    if (status !== null) response.writeHead(status).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}/secret-path`,
    requests,
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
