import { type MessagePort, parentPort } from 'node:worker_threads';
import { encodeRun, type RunToEncode } from './encode-run';

const port = parentPort as MessagePort;
port.on('message', (runs: RunToEncode[]) => port.postMessage(runs.map(encodeRun)));
