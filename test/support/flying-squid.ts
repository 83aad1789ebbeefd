import { fork } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';

/**
 * Runs a real flying-squid server that reports to the collector at `url`, and a client that walks along +col
 * from tile (8, 12) until it is pulled back. Resolves when the collector has everything, with what the game
 * itself saw: `{ name, corrections: [{ from, to }], clientPutAt, stats }`, positions as `[col, row]`.
 */
export async function playFlyingSquid(url) {
  const script = fileURLToPath(new URL('./games/flying-squid-game.js', import.meta.url));
  const child = fork(script, [url], { silent: true, execArgv: [], timeout: 100_000 });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream.on('data', (text) => {
      output += text;
    });
  }
  const failed = once(child, 'close').then(([code, signal]) => {
    throw new Error(`flying-squid ended with ${code ?? signal}:\n${output}`);
  });
  const [result] = await Promise.race([once(child, 'message'), failed]);
  return result;
}
