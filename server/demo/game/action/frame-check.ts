import { framesIn } from '../config';
import type { Host } from '../seat';

const MAX_BEHIND_MS = 2000;
const MAX_AHEAD_MS = 100;

/** The server's check of a client's frame numbers, under each of the three clock designs. */
export class FrameCheck {
  private lastFrame = 0;
  /** Frames that the client ran ahead and was not given. */
  private forfeited = 0;

  constructor(private readonly host: Host) {}

  goesBack(frame: number): boolean {
    if (frame < this.lastFrame) return true;
    this.lastFrame = frame;
    return false;
  }

  isTooOld(frame: number): boolean {
    const { rules } = this.host;
    return rules.clock !== 'login' && this.host.frame - frame > framesIn(MAX_BEHIND_MS, rules);
  }

  /** How many of the `elapsed` frames before `frame` the client cannot have had. */
  takeExcess(frame: number, elapsed: number): number {
    const { rules } = this.host;
    const latest = rules.clock === 'every-second' ? Math.floor(this.host.theoreticalFrame) : this.host.frame;
    // What was forfeited to a server that lagged is not credit once it has caught up.
    this.forfeited = Math.min(this.forfeited, Math.max(0, frame - latest) + framesIn(MAX_BEHIND_MS, rules));
    const lead = frame - this.forfeited - latest;
    if (lead <= Math.max(1, framesIn(MAX_AHEAD_MS, rules))) return 0;
    const excess = Math.min(lead, elapsed);
    this.forfeited += excess;
    return excess;
  }
}
