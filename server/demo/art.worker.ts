/** Draws one map for each message. That takes seconds, in which the collector has the game's history to take. */
import { type MessagePort, parentPort } from 'node:worker_threads';
import { drawMaps } from './art/map-files';

const port = parentPort as MessagePort;
const maps = drawMaps();
port.on('message', () => port.postMessage(maps.next().value));
