/** The value below which `share` of the finite values lie; NaN when there is none. */
export function quantile(values: ArrayLike<number>, share: number): number {
  const sorted = new Float64Array(values).sort();
  let count = sorted.length;
  while (count > 0 && Number.isNaN(sorted[count - 1])) count--;
  return count === 0 ? NaN : sorted[Math.floor(share * (count - 1) + 0.499)];
}

export function median(values: ArrayLike<number>): number {
  return quantile(values, 0.5);
}

export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

export function shareOf<Item>(items: readonly Item[], test: (item: Item) => boolean): number {
  return items.length === 0 ? 0 : items.filter(test).length / items.length;
}

/** The first item with the highest score. */
export function best<Item>(items: readonly Item[], scoreOf: (item: Item) => number): Item {
  return items.reduce((leader, item) => (scoreOf(item) > scoreOf(leader) ? item : leader));
}

/** Five digits are plenty for evidence, and keep it short. */
export function brief(value: number): number {
  return Number(Math.max(-Number.MAX_VALUE / 2, Math.min(value, Number.MAX_VALUE / 2)).toPrecision(5));
}

export function briefIfFinite(value: number): number | undefined {
  return Number.isFinite(value) ? brief(value) : undefined;
}

/** Splits items in time order wherever `belongs` says that the next does not follow from the run so far. */
export function runsOf<Item>(
  items: readonly Item[],
  belongs: (last: Item, next: Item, run: Item[]) => boolean,
): Item[][] {
  const runs: Item[][] = [];
  for (const item of items) {
    const run = runs.at(-1);
    if (run && belongs(run[run.length - 1], item, run)) run.push(item);
    else runs.push([item]);
  }
  return runs;
}
