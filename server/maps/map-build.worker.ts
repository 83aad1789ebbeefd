import { parentPort, workerData } from 'node:worker_threads';
import { outcomeOf } from '../engine/remote';
import { buildUpload } from './build-map';

parentPort?.postMessage(await outcomeOf(() => buildUpload(...(workerData as Parameters<typeof buildUpload>))));
