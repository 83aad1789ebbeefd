import type { Rules } from '../config';
import { ONE } from '../geometry';
import type { Mover } from './mover';

/** The check of a server that does not simulate: each move is charged its distance over the speed, in server time. */
export class TimeBudget {
  private balanceMs: number;
  private topSpeed = 0;
  private walkable = 0;

  constructor(
    private readonly rules: Rules,
    private chargedAt: number,
  ) {
    this.balanceMs = rules.budgetPoolMs;
  }

  /** Counts one frame of the client's, in which it could walk at `speed`. */
  allow(speed: number): void {
    this.topSpeed = Math.max(this.topSpeed, speed);
    this.walkable += speed / this.rules.tickRate;
  }

  /** Gives the reason to refuse a move from the mover's place, if there is one. */
  charge(mover: Mover, col: number, row: number, now: number, rttMs: number): string | undefined {
    const { rules, topSpeed, walkable } = this;
    const distance = mover.distanceTo(col, row);
    const tolerance = rules.toleranceTiles * ONE;
    const costMs = topSpeed > 0 ? (1000 * distance) / (topSpeed * rules.budgetTolerance) : 0;
    this.balanceMs += now - this.chargedAt;
    this.chargedAt = now;
    this.topSpeed = this.walkable = 0;

    let reason: string | undefined;
    if (topSpeed === 0 && distance > tolerance) reason = 'moved while held';
    else if (costMs > this.balanceMs) reason = 'moved too fast';
    else if (rules.frameChecks === 'distance' && distance > walkable + tolerance) reason = 'moved too far';
    else this.balanceMs -= costMs;
    // A refused move leaves the player where they were, with those frames still to walk.
    if (reason) this.walkable = walkable;
    // A corrected client replays a round trip of movement, which it must be able to pay for.
    this.balanceMs = Math.min(this.balanceMs, rules.budgetPoolMs + (reason ? rttMs : 0));
    return reason;
  }
}
