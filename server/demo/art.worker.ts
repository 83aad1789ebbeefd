/** Drawing the maps takes seconds, in which the collector has the game's history to take. */
import { parentPort } from 'node:worker_threads';
import { drawMaps } from './art/map-files';

parentPort?.postMessage([...drawMaps()]);
