import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import type { Engine } from '../engine/engine';
import { importMap } from '../maps/import-map';

/** Gives the demo's maps to the public map import, one at a time and the town first, drawn in a thread of its own. */
export class MapArtist {
  private readonly worker = new Worker(new URL('./art.worker.js', import.meta.url));
  private importing: Promise<unknown> = Promise.resolve();

  constructor(private readonly engine: Engine) {}

  /** Gives false when there was none left. */
  async importNext(): Promise<boolean> {
    this.worker.postMessage('next');
    const [files] = await once(this.worker, 'message');
    if (!files) return false;
    this.importing = importMap(this.engine, files);
    await this.importing;
    return true;
  }

  async importRest(): Promise<void> {
    while (await this.importNext());
    await this.worker.terminate();
  }

  async stop(): Promise<void> {
    await this.worker.terminate();
    await Promise.allSettled([this.importing]);
  }
}
