import type { AgentSettings } from './options';

const RESOLVED = Promise.resolve();
const { timeOrigin } = performance;

/**
 * Stamps events. Reading Node's clock costs more than the rest of a `pos` and allocates, so the positions of a
 * frame share the latest reading, from `tick` until the host returns to its event loop.
 */
export class Clock {
  /** The latest reading, in Unix milliseconds. */
  t = NaN;
  /** Changes with each reading. */
  serial = 0;
  isShared = false;
  private readonly endFrame = (): void => {
    this.isShared = false;
  };

  constructor(private readonly settings: AgentSettings) {}

  /** Sets `t`. Gives false, having reported it, when the host's own clock fails. */
  read(): boolean {
    const { now } = this.settings;
    // Kept small, since a larger integer would be a heap object.
    this.serial = (this.serial + 1) & 0xfffffff;
    if (!now) {
      // Whole milliseconds, because they store in a fraction of the space.
      this.t = Math.floor(timeOrigin + performance.now());
      return true;
    }
    try {
      const t = now();
      if (!Number.isFinite(t)) throw new Error(`the clock gave ${String(t)}, not Unix milliseconds`);
      this.t = t;
      return true;
    } catch (error) {
      this.settings.report(error);
      return false;
    }
  }

  /** A host's own clock may move at any moment, as in a simulation, so it is never shared. */
  beginFrame(): void {
    if (this.isShared || this.settings.now) return;
    this.isShared = true;
    void RESOLVED.then(this.endFrame);
  }
}
