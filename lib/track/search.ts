/** In ascending `values`, the index of the last one at or below `limit`; -1 when there is none. */
export function lastAtOrBefore(values: ArrayLike<number>, limit: number): number {
  let low = 0;
  let high = values.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (values[middle] <= limit) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

/** In ascending `values`, the index of the last one below `limit`; -1 when there is none. */
export function lastBefore(values: ArrayLike<number>, limit: number): number {
  let index = lastAtOrBefore(values, limit);
  while (index >= 0 && values[index] === limit) index--;
  return index;
}

/** Things in order of time, found by binary search. */
export class Timeline<Item extends { t: number }> {
  readonly items: Item[] = [];
  private readonly times: number[] = [];

  /** Items must come in order. */
  add(item: Item): void {
    this.items.push(item);
    this.times.push(item.t);
  }

  latestAt(t: number): Item | undefined {
    return this.items[lastAtOrBefore(this.times, t)];
  }

  /** Both ends are included. */
  between(start: number, end: number): Item[] {
    return this.items.slice(lastBefore(this.times, start) + 1, lastAtOrBefore(this.times, end) + 1);
  }
}
