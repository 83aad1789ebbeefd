import type { MapLayer } from '../layer';
import { cachePerCanvas } from '../render/raster-cache';

const cacheOf = cachePerCanvas();

/** The imported terrain alone. */
export const terrainLayer: MapLayer = {
  draw(frame) {
    const art = frame.scenery.artAt(frame.t);
    if (art?.terrain) cacheOf(frame).draw(frame, art.terrain);
    if (frame.geometry.version && !art) frame.isRough = true;
  },
};
