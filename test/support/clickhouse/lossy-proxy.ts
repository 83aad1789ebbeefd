import { once } from 'node:events';
import { createServer, request as sendRequest } from 'node:http';
import { pipeline } from 'node:stream';
import { LOOPBACK } from './processes';

const isInsert = (query) => /^\s*INSERT\b/i.test(query);

/** An HTTP hop in front of ClickHouse that can lose answers, or go down. */
export async function startLossyProxy(targetUrl) {
  const { hostname, port } = new URL(targetUrl);
  let losing = { count: 0, matches: isInsert };
  let isDown = false;

  const server = createServer((request, response) => {
    const { method, url: path, headers } = request;
    const query = new URL(path, targetUrl).searchParams.get('query') ?? '';
    const drop = () => request.socket.destroy();
    const upstream = sendRequest({ hostname, port, method, path, headers, agent: false }, (answer) => {
      // A refusal acknowledges nothing, so it passes.
      if (answer.statusCode === 200 && losing.count > 0 && losing.matches(query)) {
        losing.count--;
        proxy.lostCount++;
        answer.resume().on('close', drop);
      } else {
        pipeline(answer, response.writeHead(answer.statusCode, answer.headers), () => {});
      }
    });
    request.pipe(upstream.on('error', drop));
    response.on('close', () => upstream.destroy());
  });
  server.on('connection', (socket) => isDown && socket.destroy());
  await once(server.listen(0, LOOPBACK), 'listening');
  server.unref();

  const proxy = {
    url: `http://${LOOPBACK}:${server.address().port}`,
    lostCount: 0,
    /** The next requests whose `query` parameter matches are carried out, but their senders never hear so. */
    loseNextAcknowledgements(count, matches = isInsert) {
      losing = { count, matches: matches instanceof RegExp ? (query) => matches.test(query) : matches };
    },
    setDown(down) {
      isDown = down;
      if (isDown) server.closeAllConnections();
    },
    async stop() {
      server.close();
      server.closeAllConnections();
      await once(server, 'close');
    },
  };
  return proxy;
}
