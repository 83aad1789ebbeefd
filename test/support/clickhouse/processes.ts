import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';

export const LOOPBACK = '127.0.0.1';

const START_TIMEOUT_MS = 90_000;
const KEPT_OUTPUT_CHARACTERS = 8000;

/**
 * Starts a server, and resolves to a way to kill it once `isReady` holds. The kernel kills it when this process
 * ends, however that comes about.
 */
export async function startServerProcess(name, commandLine, { cwd, isReady }) {
  const child = spawn('setpriv', ['--pdeathsig', 'KILL', ...commandLine], { cwd, stdio: ['ignore', 'pipe', 'pipe'] });
  let output = '';
  let hasEnded = false;
  const note = (text) => {
    output = (output + text).slice(-KEPT_OUTPUT_CHARACTERS);
  };
  const ended = once(child, 'close')
    .catch(note)
    .then(() => {
      hasEnded = true;
    });
  // A server that a failed test forgot must not keep the run alive.
  child.unref();
  for (const stream of [child.stdout, child.stderr]) stream.on('data', note).unref();

  async function kill() {
    for (const handle of [child, child.stdout, child.stderr]) handle.ref();
    child.kill('SIGKILL');
    await ended;
  }

  const deadline = performance.now() + START_TIMEOUT_MS;
  while (!(await isReady().catch(() => false))) {
    if (hasEnded || performance.now() > deadline) {
      await kill();
      throw new Error(`${name} did not start:\n${output}`);
    }
    await sleep(50);
  }
  return Object.assign(kill, { pid: child.pid });
}

export async function answersPing(url) {
  const response = await fetch(`${url}/ping`, { headers: { Connection: 'close' }, signal: AbortSignal.timeout(2000) });
  return (await response.text()) === 'Ok.\n';
}
