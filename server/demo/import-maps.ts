import type { Engine } from '../engine/engine';
import { importMap } from '../maps/import-map';
import { drawMaps, type MapFiles } from './art/map-files';

/** Gives the demo's maps to the public map import. Importing the same again changes nothing. */
export async function importDemoMaps(engine: Engine, maps: Iterable<MapFiles> = drawMaps()): Promise<void> {
  for (const files of maps) await importMap(engine, files);
}
