import type { Footprint } from '../model/map';

/**
 * Back to front. No single number for each footprint can order them, because a long one is behind some of its
 * neighbours and in front of others. But within one vertical strip of the screen the order is plain, so each
 * strip orders the footprints that cross it, and those orders are merged. Of two that begin at the same depth,
 * the one given first is drawn first.
 */
export function depthOrder<Item extends Footprint>(items: readonly Item[], shape = 'diamond'): Item[] {
  if (shape === 'square') return items.toSorted((one, other) => one.row + one.rows - other.row - other.rows);
  const behind = linkStrips(items);
  const isTaken = new Uint8Array(items.length);
  const ordered: Item[] = [];
  const middleOf = ({ col, row, cols, rows }: Footprint): number => col + row + (cols + rows) / 2;
  const roughOrder = [...items.keys()].sort((one, other) => middleOf(items[one]) - middleOf(items[other]));
  for (const first of roughOrder) {
    if (isTaken[first]) continue;
    isTaken[first] = 1;
    for (const stack = [first]; stack.length > 0; ) {
      const top = stack[stack.length - 1];
      const next = behind[top].pop();
      if (next === undefined) {
        ordered.push(items[top]);
        stack.pop();
      } else if (!isTaken[next]) {
        isTaken[next] = 1;
        stack.push(next);
      }
    }
  }
  return ordered;
}

/** For each footprint, those directly behind it. Positions across the screen are `col - row`. */
function linkStrips(items: readonly Footprint[]): number[][] {
  const lefts = items.map(({ col, row, rows }) => col - row - rows);
  const rights = items.map(({ col, row, cols }) => col - row + cols);
  const edges = Float64Array.from(new Set([...lefts, ...rights])).sort();
  const stripAt = new Map([...edges].map((edge, strip) => [edge, strip]));
  const strips = Array.from(edges, (): number[] => []);
  items.forEach((_, item) => {
    for (let strip = stripAt.get(lefts[item]) ?? 0; edges[strip] < rights[item]; strip++) strips[strip].push(item);
  });

  const behind = items.map((): number[] => []);
  const backDepths = new Float64Array(items.length);
  strips.forEach((strip, at) => {
    if (strip.length < 2) return;
    const across = (edges[at] + edges[at + 1]) / 2;
    for (const item of strip) {
      const { col, row } = items[item];
      backDepths[item] = col + row + Math.abs(across - (col - row));
    }
    strip.sort((one, other) => backDepths[one] - backDepths[other]);
    for (let place = 1; place < strip.length; place++) behind[strip[place]].push(strip[place - 1]);
  });
  return behind;
}
