import type { MapLayer } from '../layer';
import type { MapView } from '../map-view';

/** Outlines the tile under the pointer, and the footprint of an object there. Invalidate the view on `hover`. */
export function hoverLayer(view: MapView): MapLayer {
  return {
    draw({ context, viewport, scenery, t, theme }) {
      if (!view.hover) return;
      const { col, row } = view.hover.tile;
      const object = scenery.ground.objectAt(col, row, t);
      context.beginPath();
      viewport.traceTiles(context, col, row);
      if (object) viewport.traceTiles(context, object.col, object.row, object.cols, object.rows);
      context.lineJoin = 'round';
      for (const [token, width] of [['--bg', 3.5] as const, ['--text', 1.5] as const]) {
        context.strokeStyle = theme.color(token);
        context.lineWidth = width;
        context.stroke();
      }
    },
  };
}
