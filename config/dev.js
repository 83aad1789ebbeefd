// The dashboard with hot reload, in front of a collector. Arguments are the command's: `npm run dev -- serve`.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer, request as forwardRequest } from 'node:http';
import { connect } from 'node:net';
import { createInterface } from 'node:readline';
import next from 'next';

const HOST = '127.0.0.1';
const PORT = Number(process.env.PORT ?? 3000);
const COLLECTOR_PATHS = /^\/(api|socket\.io|metrics|healthz)\b/;

async function startCollector(args) {
  const child = spawn(process.execPath, ['dist/cli.js', ...args, '--port', '0'], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  child.on('exit', (code) => process.exit(code ?? 0));
  process.on('exit', () => child.kill());
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => child.kill());
  return new Promise((resolve) => {
    createInterface(child.stdout).on('line', (line) => {
      const port = /http:\/\/\S+:(\d+)/.exec(line)?.[1];
      if (port) resolve(Number(port));
    });
  });
}

process.env.NEXT_TELEMETRY_DISABLED = '1';
const collectorPort = await startCollector(process.argv.length > 2 ? process.argv.slice(2) : ['demo']);
const server = createServer();
// Next would otherwise take every WebSocket of the server that it first answers on.
const nextUpgrades = createServer();
const app = next({ dev: true, hostname: HOST, port: PORT, httpServer: nextUpgrades });
await app.prepare();

// Headers pass unchanged, so that the collector sees an Origin that matches the Host.
server.on('request', (request, response) => {
  const { url: path, method, headers } = request;
  if (!COLLECTOR_PATHS.test(path)) return app.getRequestHandler()(request, response);
  const forwarded = forwardRequest({ host: HOST, port: collectorPort, path, method, headers }, (answer) =>
    answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
  );
  request.pipe(forwarded.on('error', () => response.destroy()));
});
server.on('upgrade', (request, socket, head) => {
  if (!COLLECTOR_PATHS.test(request.url)) return nextUpgrades.emit('upgrade', request, socket, head);
  const collector = connect(collectorPort, HOST).on('error', () => socket.destroy());
  const headers = Object.entries(request.headers).map(([name, value]) => `${name}: ${value}\r\n`);
  collector.write(`GET ${request.url} HTTP/1.1\r\n${headers.join('')}\r\n`);
  socket
    .on('error', () => collector.destroy())
    .pipe(collector)
    .pipe(socket);
});
await once(server.listen(PORT, HOST), 'listening');
console.log(`The dashboard, with hot reload, is at http://${HOST}:${server.address().port}`);
