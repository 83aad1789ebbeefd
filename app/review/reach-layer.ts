import type { Reach } from '@/lib/model/moment';
import type { MapFrame } from '../map/layer';
import type { ExtraLayers } from '../replay/layers';
import { drawLabel, labelWidth, lineBetween, screenOf, strokeCased } from '../replay/layers/paint';

/** Ends nearer than this share the room with the player and the pull-back's label, so only one is named, above. */
const CROWDED_PX = 70;

function drawEnds(frame: MapFrame, { from, to, isExceeded }: Reach): void {
  const ends = [
    { ...screenOf(frame, from), label: 'From here', color: frame.theme.color('--ok') },
    {
      ...screenOf(frame, to),
      label: isExceeded ? 'Out of reach' : 'Within reach',
      color: frame.theme.color(isExceeded ? '--danger' : '--ok'),
    },
  ];
  const [first, last] = ends;
  for (const { x, y, color } of ends) {
    const ring = new Path2D();
    ring.ellipse(x, y, 12, 7, 0, 0, 2 * Math.PI);
    strokeCased(frame, ring, { color, width: 2 });
  }
  if (Math.hypot(last.x - first.x, last.y - first.y) < CROWDED_PX) {
    const above = { x: last.x + CROWDED_PX, y: Math.min(first.y, last.y) - CROWDED_PX / 2 };
    strokeCased(frame, lineBetween(last, above), { color: last.color, width: 1.5 });
    drawLabel(frame, last.label, above, last.color);
    return;
  }
  for (const end of ends) {
    const side = (end === last) === last.x >= first.x ? 1 : -1;
    drawLabel(
      frame,
      end.label,
      { x: end.x + side * (labelWidth(frame, end.label, 600) / 2 + 18), y: end.y - 10 },
      end.color,
    );
  }
}

function drawArea(frame: MapFrame, { outline, closedTiles }: Reach): void {
  const { context, viewport, theme } = frame;
  const area = new Path2D();
  viewport.tracePolygon(area, outline);
  const open = new Path2D();
  open.rect(0, 0, viewport.width, viewport.height);
  for (const [col, row] of closedTiles) viewport.traceTiles(open, col, row);

  context.save();
  context.clip(open, 'evenodd');
  context.fillStyle = theme.color('--ok');
  context.globalAlpha = 0.3;
  context.fill(area);
  context.restore();
  strokeCased(frame, area, { color: theme.color('--ok'), width: 2 });
}

/** Where an honest player could have got to, and where this one did. */
export function reachLayers(reach: Reach): ExtraLayers {
  return { under: { draw: (frame) => drawArea(frame, reach) }, over: { draw: (frame) => drawEnds(frame, reach) } };
}
