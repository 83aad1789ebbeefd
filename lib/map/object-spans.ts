import { tileFromGrid, tileFromIndex } from '../geometry/transforms';
import type { ObjectEvent } from '../model/events';
import type { MapObject, MapPeriod, MapScope, ObjectSpan } from '../model/map';
import { geometryAt } from './geometry';

export const DEFAULT_FENCE_KIND = 'fence';

/** The states of each object that a server and instance saw, from events in time order. */
export function objectSpans(
  events: readonly ObjectEvent[],
  scope: MapScope,
  periods: readonly MapPeriod[],
): ObjectSpan[] {
  const spans: ObjectSpan[] = [];
  const latest = new Map<string, ObjectSpan>();
  for (const event of events) {
    if (event.server !== undefined && event.server !== scope.server) continue;
    if (event.instance !== undefined && event.instance !== scope.instance) continue;
    const object = event.removed ? null : objectOfEvent(event, geometryAt(periods, event.t).indexWidth);
    const previous = latest.get(event.id);
    // Servers announce their whole town again at each start.
    if (previous && JSON.stringify(previous.object) === JSON.stringify(object)) continue;
    if (previous) previous.until = event.t;
    const span = { id: event.id, since: event.t, until: null, object };
    latest.set(event.id, span);
    spans.push(span);
  }
  return spans.filter(({ since, until }) => since !== until);
}

export function spanHoldsAt({ since, until }: Pick<ObjectSpan, 'since' | 'until'>, t: number): boolean {
  return since <= t && (until === null || t < until);
}

/** `null` for an object that is nowhere: at a position that is not finite, or at an index of unknown width. */
function objectOfEvent(event: ObjectEvent, indexWidth: number | null): MapObject | null {
  const { id, kind, cols = 1, rows = 1, direction = 0, level, blocks } = event;
  const hasTile = event.col !== undefined && event.row !== undefined;
  const { col, row } = hasTile
    ? tileFromGrid({ col: Number(event.col), row: Number(event.row) })
    : tileFromIndex(event.index ?? NaN, indexWidth ?? NaN);
  if (!Number.isFinite(col + row)) return null;
  const fence = event.fence === true ? DEFAULT_FENCE_KIND : event.fence || undefined;
  return { id, kind, col, row, cols, rows, direction, level, fence, blocks };
}
