import { once } from 'node:events';
import { createServer } from 'node:net';

// Below the ports that the system lends to outgoing connections, so that none is taken while its server is down.
const FIRST_PORT = 12_000;
const PORT_COUNT = 20_000;
let portCursor = process.pid * 97;

export async function freePort() {
  const port = FIRST_PORT + (portCursor++ % PORT_COUNT);
  const probe = createServer();
  try {
    await once(probe.listen(port, '127.0.0.1'), 'listening');
  } catch (error) {
    if (error.code === 'EADDRINUSE') return freePort();
    throw error;
  }
  await once(probe.close(), 'close');
  return port;
}
