import { HOUR_MS, MINUTE_MS } from '@/lib/model/durations';
import { entryOf } from '@/lib/operations/collections';
import { floorTo, LIVE_STEP_MS, type Period, stepsOf } from '@/lib/operations/periods';
import { type Rollup, tallyOf } from '@/lib/operations/rollup-codec';
import { bump, Slot, type Tally } from '@/lib/operations/tally';

export const RECENT_SPAN_MS = 20 * MINUTE_MS;
export const RECENT_RESOLUTIONS_MS = [LIVE_STEP_MS, MINUTE_MS];
/** Events from a clock further ahead than this show only in the stored rollups. */
const MAX_LEAD_MS = HOUR_MS;

/** The last minutes, in memory, at a resolution of seconds. They are counted as batches arrive, before any diagnosis. */
export class RecentTallies {
  private readonly tiers = new Map(
    RECENT_RESOLUTIONS_MS.map((resolutionMs) => [resolutionMs, new Map<number, Rollup>()]),
  );

  /** @param from A whole minute. Everything from then on is here, and everything before it in the stored rollups. */
  constructor(
    public from: number,
    private readonly now: () => number,
  ) {}

  get until(): number {
    return this.now() + MAX_LEAD_MS;
  }

  /** Wider than `holds` just after a restart, when the live map must still show what the store counts. */
  isRecent(t: number): boolean {
    return t >= Math.min(this.from, this.now() - RECENT_SPAN_MS) && t < this.until;
  }

  holds(t: number): boolean {
    return t >= this.from && t < this.until;
  }

  change(t: number, cohort: number, apply: (tally: Tally) => void): void {
    if (!this.holds(t)) return;
    for (const [resolutionMs, rollups] of this.tiers) {
      apply(
        tallyOf(
          entryOf(rollups, floorTo(t, resolutionMs), () => new Map()),
          cohort,
        ),
      );
    }
  }

  /** A player was online. Stretches must not overlap; the one that holds a minute's first instant counts them present. */
  addPlayTime({ from, to }: Period, cohort: number, amount: number): void {
    const held = { from: Math.max(from, this.from), to: Math.min(to, this.until) };
    if (held.from >= held.to) return;
    for (const [start, overlapMs] of stepsOf(held, LIVE_STEP_MS)) {
      this.change(start, cohort, (tally) => {
        bump(tally, Slot.PlayerMs, overlapMs * amount);
        if (start % MINUTE_MS === 0 && start >= held.from) bump(tally, Slot.Present, amount);
      });
    }
  }

  *within(resolutionMs: number, { from, to }: Period): Generator<[start: number, rollup: Rollup]> {
    for (const entry of this.tiers.get(resolutionMs) ?? []) if (entry[0] >= from && entry[0] < to) yield entry;
  }

  forgetBefore(t: number): void {
    this.from = Math.max(this.from, floorTo(t, MINUTE_MS));
    for (const rollups of this.tiers.values())
      for (const start of rollups.keys()) if (start < this.from) rollups.delete(start);
  }
}
