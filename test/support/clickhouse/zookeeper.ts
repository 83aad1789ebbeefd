import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { ZOOKEEPER_JAR } from '../../../config/system-packages.js';
import { freePort } from '../free-port';
import { LOOPBACK, startServerProcess } from './processes';

const SMALL_JVM = ['-Xmx128m', '-XX:+UseSerialGC', '-XX:TieredStopAtLevel=1', '-XX:-UsePerfData'];

export async function startZooKeeper(folder) {
  if (!existsSync(ZOOKEEPER_JAR)) throw new Error('ZooKeeper is missing. Run: node config/prepare.js --cluster');
  const port = await freePort();
  const settings = {
    dataDir: join(folder, 'data'),
    clientPortAddress: LOOPBACK,
    clientPort: port,
    tickTime: 500,
    maxSessionTimeout: 60_000,
    preAllocSize: 1024,
    forceSync: 'no',
    'admin.enableServer': false,
  };
  mkdirSync(folder);
  const lines = Object.entries(settings).map(([name, value]) => `${name}=${value}\n`);
  writeFileSync(join(folder, 'zoo.cfg'), lines.join(''));

  async function isReady() {
    const socket = connect({ port, host: LOOPBACK, signal: AbortSignal.timeout(2000) });
    socket.write('srvr');
    return (await text(socket)).includes('Mode: standalone');
  }
  const main = ['org.apache.zookeeper.server.ZooKeeperServerMain', 'zoo.cfg'];
  const commandLine = ['java', ...SMALL_JVM, '-cp', ZOOKEEPER_JAR, ...main];
  return { port, kill: await startServerProcess('ZooKeeper', commandLine, { cwd: folder, isReady }) };
}
