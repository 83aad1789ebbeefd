/** The engine's thread. SQLite calls block, so they run here and not beside HTTP and the sockets. */
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { EncoderThread } from '../recording/encoder-thread';
import type { Settings } from '../settings';
import { type OpenEngine, openEngine } from './engine';
import { type FromEngine, OPENING_ID, type ToEngine } from './engine-host';
import { answerCall, type Outcome, outcomeOf } from './remote';

const port = parentPort as MessagePort;

function post(message: FromEngine): void {
  port.postMessage(message);
}

async function answer(id: number, outcome: Outcome): Promise<void> {
  const sent = await outcomeOf(() => post({ id, outcome }));
  if ('error' in sent) post({ id, outcome: sent });
}

let engine: OpenEngine;
const opening = await outcomeOf(async () => {
  const notify = (topic: string, payload: unknown): void => post({ topic, payload });
  engine = await openEngine({
    settings: workerData as Settings,
    isServing: true,
    notify,
    encoder: new EncoderThread(),
  });
});
port.on('message', async ({ id, call }: ToEngine) => {
  await answer(id, await (call === 'close' ? outcomeOf(engine.close) : answerCall(engine.services, call)));
});
await answer(OPENING_ID, opening);
