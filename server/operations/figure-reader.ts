import type { RollupStore } from '@/db/rollups';
import { MINUTE_MS } from '@/lib/model/durations';
import type { CohortFilter } from '@/lib/model/operations';
import { entryOf } from '@/lib/operations/collections';
import { cover, floorTo, LIVE_STEP_MS, type Period, ROLLUP_RESOLUTIONS_MS, widen } from '@/lib/operations/periods';
import { sumRollup } from '@/lib/operations/rollup-codec';
import { Slot, type Totals } from '@/lib/operations/tally';
import type { Cohorts } from './cohorts';
import { RECENT_RESOLUTIONS_MS, type RecentTallies } from './recent/recent-tallies';

/** Chooses the totals that a cohort's tally at a time is added to. */
export type Sorter = (cohort: number, start: number) => Totals[];

/** Reads the stored rollups and the last minutes' memory as one. */
export class FigureReader {
  constructor(
    private readonly store: RollupStore,
    private readonly recent: RecentTallies,
    private readonly cohorts: Cohorts,
  ) {}

  finestStepMs({ from }: Period): number {
    return this.recent.holds(from) ? LIVE_STEP_MS : MINUTE_MS;
  }

  /** The least period around this one that whole rows make up. */
  widened(period: Period): Period {
    return widen(period, this.finestStepMs(period));
  }

  /** With `stepMs`, no row that is read straddles two steps. */
  async scan(period: Period, sorter: Sorter, stepMs?: number): Promise<void> {
    const fitting = (resolutionsMs: number[]): number[] =>
      resolutionsMs.filter((size) => (stepMs ?? size) % size === 0);
    const { from, to } = period;
    const held = { from: Math.max(from, this.recent.from), to: Math.min(to, floorTo(this.recent.until, MINUTE_MS)) };
    // Memory first, while it is still what `held` says.
    for (const { resolutionMs, ...part } of cover(held, fitting(RECENT_RESOLUTIONS_MS))) {
      for (const [start, rollup] of this.recent.within(resolutionMs, part)) {
        for (const [cohort, tally] of rollup) {
          for (const sum of sorter(cohort, start))
            for (const [slot, value] of tally) if (slot < sum.length) sum[slot] += value;
        }
      }
    }
    const rest =
      held.from < held.to
        ? [
            { from, to: held.from },
            { from: held.to, to },
          ]
        : [period];
    for (const { resolutionMs, ...part } of rest.flatMap((side) => cover(side, fitting(ROLLUP_RESOLUTIONS_MS)))) {
      for (const { start, body } of await this.store.read(resolutionMs, part))
        sumRollup(body, (cohort) => sorter(cohort, start));
    }
  }

  async total(period: Period, filter: CohortFilter): Promise<Totals> {
    const sums = [new Float64Array(Slot.End)];
    const matches = this.cohorts.matcher(filter);
    await this.scan(period, (cohort) => (matches(cohort) ? sums : []));
    return sums[0];
  }

  async totalsByServer(period: Period, filter: CohortFilter): Promise<Map<string, Totals>> {
    const totals = new Map<string, Totals>();
    const matches = this.cohorts.matcher(filter);
    await this.scan(period, (cohort) => {
      const { server } = this.cohorts.all[cohort];
      return server !== null && matches(cohort) ? [entryOf(totals, server, () => new Float64Array(Slot.End))] : [];
    });
    return totals;
  }
}
