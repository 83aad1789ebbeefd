import { interpolateInferno } from 'd3';
import type { GridPoint } from '@/lib/geometry/transforms';
import type { HeatTile } from '@/lib/model/operations';
import type { MapLayer } from '../map/layer';

/** A tile is drawn at least this wide, or one bad tile would vanish on a large map. */
const MIN_TILE_PX = 9;

/** Lightness rises all the way, so the order survives any colour blindness. */
export function heatColour(share: number): string {
  return interpolateInferno(0.25 + 0.7 * share);
}

export function heatLayer(tiles: HeatTile[], chosen: GridPoint | undefined): MapLayer {
  const coolestFirst = tiles.toReversed();
  return {
    draw({ context, viewport }) {
      // The map's own colours would compete with the heat's.
      context.globalCompositeOperation = 'source-atop';
      context.fillStyle = '#0b0e14a0';
      context.fillRect(0, 0, viewport.width, viewport.height);
      context.globalCompositeOperation = 'source-over';

      const side = Math.max(1, MIN_TILE_PX / viewport.camera.tilePx);
      const trace = ({ col, row }: GridPoint, tilesWide: number): void => {
        context.beginPath();
        viewport.traceTiles(context, col - (tilesWide - 1) / 2, row - (tilesWide - 1) / 2, tilesWide, tilesWide);
      };
      for (const tile of coolestFirst) {
        if (!viewport.isVisible(tile.col, tile.row, viewport.camera.tilePx)) continue;
        const share = tile.score / tiles[0].score;
        trace(tile, side * (1 + 0.6 * share * Number(side > 1)));
        context.fillStyle = heatColour(share);
        context.fill();
      }
      if (!chosen) return;
      trace(chosen, side * 2.2);
      context.lineWidth = 2;
      context.strokeStyle = '#ffffff';
      context.stroke();
    },
  };
}
