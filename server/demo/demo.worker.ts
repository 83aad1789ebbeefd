/** The demo game's thread. Like any game, it reaches the collector only through the agent, over HTTP. */
import { once } from 'node:events';
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { playShow } from './play';
import type { ShowOptions } from './show/show';

export interface DemoWork {
  show: Partial<ShowOptions>;
  url: string;
  token: string | undefined;
  historyMs: number;
}

const port = parentPort as MessagePort;
const { show, url, token, historyMs } = workerData as DemoWork;
const playing = await playShow(show, { url, token, flushIntervalMs: 250 }, { historyMs });
port.postMessage('playing');
await once(port, 'message');
await playing.stop();
port.postMessage('stopped');
