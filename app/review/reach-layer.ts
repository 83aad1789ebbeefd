import type { Fix, Reach } from '@/lib/model/moment';
import type { MapFrame, MapLayer } from '../map/layer';
import { drawLabel, screenOf, strokeCased } from '../replay/layers/paint';

function drawEnd(frame: MapFrame, fix: Fix, label: string, token: string): void {
  const { x, y } = screenOf(frame, fix);
  const color = frame.theme.color(token);
  const ring = new Path2D();
  ring.ellipse(x, y, 12, 7, 0, 0, 2 * Math.PI);
  strokeCased(frame, ring, { color, width: 2 });
  drawLabel(frame, label, { x, y: y + 22 }, color);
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
      drawEnd(frame, from, 'From here', '--ok');
      drawEnd(frame, to, isExceeded ? 'Out of reach' : 'Within reach', isExceeded ? '--danger' : '--ok');
    },
  };
}
