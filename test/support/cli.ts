import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';

export const CLI_PATH = fileURLToPath(new URL('../../dist/cli.js', import.meta.url));

/** Starts the built command line. `finished` gives its exit code and everything that it printed. */
export function spawnCli(args, { env = {}, nodeArgs = [], cwd = undefined, wrapper = [] } = {}) {
  const [command, ...commandArgs] = [...wrapper, process.execPath, ...nodeArgs, CLI_PATH, ...args];
  const child = spawn(command, commandArgs, { env: { ...process.env, ...env }, cwd });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) {
    child[name].setEncoding('utf8').on('data', (text) => {
      output[name] += text;
    });
  }
  // A command that exits early closes its input, which is no fault of the test.
  child.stdin.on('error', () => {});
  return { child, output, finished: once(child, 'close').then(([code]) => ({ code, ...output })) };
}

export function runCli(args, { input = '', ...options } = {}) {
  const { child, finished } = spawnCli(args, options);
  child.stdin.end(input);
  return finished;
}

/** Starts `serve` or `demo` as its own process, and resolves once it has printed its URL. */
export async function startCli(args, options = {}) {
  const { child, output, finished } = spawnCli(args, options);
  const url = await new Promise<string>((resolve, reject) => {
    child.stdout.on('data', () => {
      const match = /(http:\/\/\S+)\s/.exec(output.stdout);
      if (match) resolve(match[1]);
    });
    finished.then(({ code, stderr }) => reject(new Error(`isotrace exited with ${code}: ${stderr}`)));
  });
  function stop(signal: NodeJS.Signals = 'SIGTERM') {
    child.kill(signal);
    return finished;
  }
  return { url, child, output, finished, stop };
}
