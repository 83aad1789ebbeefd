import { spawnSync } from 'node:child_process';

/** Runs a set-up step with its output on standard error, and exits if it fails. */
export function run(command, args, env = {}) {
  const { status, error } = spawnSync(command, args, {
    stdio: ['inherit', 2, 2],
    env: { ...process.env, ...env },
    // On Windows npm is a batch file, which only a shell can start.
    shell: process.platform === 'win32' && command === 'npm',
  });
  if (status === 0) return;
  console.error(`Set-up failed at "${command} ${args.join(' ')}"${error ? `: ${error.message}` : ''}`);
  process.exit(status ?? 1);
}
