import { findPath } from '@/lib/geometry/path';
import { type GridPoint, tileFromGrid } from '@/lib/geometry/transforms';
import type { MarchEvent } from '@/lib/model/events';
import { formatPoint, pointOf } from '@/lib/replay/describe';
import { isPlace } from '@/lib/track/path';
import type { MapFrame, MapLayer } from '../../map/layer';
import type { Scenery } from '../../map/scenery';
import { formatDuration } from '../../ui';
import type { Replay } from '../replay';
import { drawLabel, sceneLayer, screenOf, strokeCased } from './paint';

/** An arrival stays on the map for a moment, since that is when a wrong promise shows. */
const ENDED_SHOWN_MS = 3000;
const MAX_SEARCHED_TILES = 20_000;

export function describeMarch({ t, etaMs, ended }: MarchEvent, now: number): string {
  if (ended) return ended;
  if (etaMs === undefined) return 'marching';
  const leftMs = Math.round((t + etaMs - now) / 100) * 100;
  return leftMs >= 0 ? `due in ${formatDuration(leftMs)}` : `${formatDuration(-leftMs)} overdue`;
}

function outlineTile(frame: MapFrame, { col, row }: GridPoint, color: string, dash?: number[]): void {
  const outline = new Path2D();
  if (isPlace(col, row)) frame.viewport.traceTiles(outline, col, row);
  strokeCased(frame, outline, { color, width: 2, dash });
}

const foundRoutes = new WeakMap<Scenery, WeakMap<MarchEvent, GridPoint[] | null>>();

/** For an order that gives no path: the cheapest one over the map's terrain, which is what the audit holds it to. */
function cheapestRoute({ scenery }: MapFrame, march: MarchEvent): GridPoint[] | null {
  const routes = foundRoutes.get(scenery) ?? new WeakMap();
  foundRoutes.set(scenery, routes);
  if (!routes.has(march) && march.from) {
    const [from, to] = [march.from, march.to].map((pair) => tileFromGrid(pointOf(pair)));
    const isSound = isPlace(from.col, from.row) && isPlace(to.col, to.row);
    const search = isSound ? findPath(from, to, scenery.ground.pathGroundAt(march.t), MAX_SEARCHED_TILES) : undefined;
    routes.set(march, search?.outcome === 'found' ? search.path : null);
  }
  return routes.get(march) ?? null;
}

function drawMarch(frame: MapFrame, march: MarchEvent, here: GridPoint, isFollowed: boolean): void {
  const { theme } = frame;
  const color = theme.color('--server');
  const goal = pointOf(march.to);
  const route = new Path2D();
  const points = march.path?.map(pointOf) ?? (march.ended ? [] : (cheapestRoute(frame, march) ?? [here, goal]));
  for (const point of march.from && march.path ? [pointOf(march.from), ...points] : points) {
    const { x, y } = screenOf(frame, point);
    route.lineTo(x, y);
  }
  strokeCased(frame, route, { color, width: 2, dash: march.path ? [6, 6] : [1, 6] });
  outlineTile(frame, goal, color);
  const meant = march.requested && pointOf(march.requested);
  if (meant && (meant.col !== goal.col || meant.row !== goal.row)) {
    const { x, y } = screenOf(frame, meant);
    outlineTile(frame, meant, theme.color('--client'), [4, 4]);
    drawLabel(frame, `asked for ${formatPoint(meant)}`, { x, y: y + 24 }, theme.color('--client'));
  }
  const { x, y } = screenOf(frame, goal);
  drawLabel(
    frame,
    `${formatPoint(goal)} ${describeMarch(march, frame.t)}`,
    { x, y: y + 24 },
    isFollowed ? color : undefined,
  );
}

/** The orders of the followed session and of the same player's other units. */
export function marchesLayer(replay: Replay): MapLayer {
  return sceneLayer(replay, 'marches', (frame, { focus, centre, others, t }) => {
    const followed = focus && centre ? [{ ...centre, track: focus }] : [];
    for (const figure of [...others.filter(({ isOwn }) => isOwn), ...followed]) {
      const march = figure.track.marches.latestAt(t);
      if (!march || (march.ended && t - march.t > ENDED_SHOWN_MS)) continue;
      frame.context.globalAlpha = figure.track === focus || focus?.server.length === 0 ? 1 : 0.65;
      drawMarch(frame, march, figure, figure.track === focus);
    }
  });
}
