import { existsSync, rmSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { CHDB_FOLDER } from '../../../config/system-packages.js';
import { freePort } from '../free-port';
import { temporaryFolder } from '../temporary-folder';
import { answersPing, LOOPBACK, startServerProcess } from './processes';

const SERVER_PATH = fileURLToPath(new URL('chdb-server.js', import.meta.url));

/** One node of a current ClickHouse, to check that the same SQL still runs there. */
export async function startCurrentClickHouse() {
  if (!existsSync(CHDB_FOLDER)) throw new Error('chdb is missing. Run: node config/prepare.js --cluster');
  const folder = temporaryFolder();
  const port = await freePort();
  const url = `http://${LOOPBACK}:${port}`;
  const commandLine = [process.execPath, SERVER_PATH, String(port)];
  const kill = await startServerProcess('chdb', commandLine, { cwd: folder, isReady: () => answersPing(url) });
  return {
    url,
    async stop() {
      await kill();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
