import type { Fix, Reach } from '@/lib/model/moment';
import type { MapFrame, MapLayer } from '../map/layer';
import { drawLabel, labelWidth, screenOf, strokeCased } from '../replay/layers/paint';

/** The label stands to one side, away from the other end: above and below are the name and the pull-back. */
function drawEnd(frame: MapFrame, fix: Fix, other: Fix, label: string, token: string): void {
  const { x, y } = screenOf(frame, fix);
  const color = frame.theme.color(token);
  const ring = new Path2D();
  ring.ellipse(x, y, 12, 7, 0, 0, 2 * Math.PI);
  strokeCased(frame, ring, { color, width: 2 });
  const side = Math.sign(x - screenOf(frame, other).x) || (fix.t > other.t ? 1 : -1);
  drawLabel(frame, label, { x: x + side * (labelWidth(frame, label, 600) / 2 + 18), y }, color);
}

/** Where an honest player could have got to, and where this one did. */
export function reachLayer({ from, to, outline, closedTiles, isExceeded }: Reach): MapLayer {
  return {
    draw(frame) {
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
      drawEnd(frame, from, to, 'From here', '--ok');
      drawEnd(frame, to, from, isExceeded ? 'Out of reach' : 'Within reach', isExceeded ? '--danger' : '--ok');
    },
  };
}
