import type { MapLayer } from '../layer';
import { cachePerCanvas } from '../render/raster-cache';

const cacheOf = cachePerCanvas();

/** The imported terrain alone. */
export const terrainLayer: MapLayer = {
  draw(frame) {
    const terrain = frame.scenery.artAt(frame.t)?.terrain;
    if (terrain) cacheOf(frame).draw(frame, terrain);
  },
};
