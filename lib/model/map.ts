import type { GridBox } from '../geometry/box';
import type { Projection, WorldBox } from '../geometry/projection';
import type { Bias } from './map-document';
import type { TimeRange } from './page';

/** A map's shape at one time, from its `map` events and its imports together. */
export interface MapGeometry extends Projection {
  map: string;
  /** The first and last whole tiles. `null` while nothing declares the map, which then has no edge. */
  bounds: GridBox | null;
  indexWidth: number | null;
  /** Where set, only tiles whose centre lies in this rectangle are in play. */
  playArea: WorldBox | null;
  /** The import that gives terrain and art. */
  version: string | null;
}

/** A geometry, and when it took effect. A map's first period reaches back for ever. */
export interface MapPeriod {
  since: number;
  geometry: MapGeometry;
}

/** Whole tiles, from `col, row` towards larger values. */
export interface Footprint {
  col: number;
  row: number;
  cols: number;
  rows: number;
}

export interface MapObject extends Footprint {
  id: string;
  kind: string;
  direction: number;
  level?: number;
  /** The kind of the fence round it. */
  fence?: string;
  blocks?: boolean;
  /** Where a table's row differs from its kind. */
  bias?: Bias;
}

/** One state of an object from `object` events. It holds from `since` until just before `until`. */
export interface ObjectSpan {
  id: string;
  since: number;
  until: number | null;
  /** `null` while it is removed, which also hides an imported object of the same id. */
  object: MapObject | null;
}

/** Objects may differ by server and instance. */
export interface MapScope {
  map: string;
  server?: string | null;
  instance?: string | null;
}

export type SceneQuery = MapScope & Partial<TimeRange>;

/** Everything about a map that changes with time. Terrain and art are fetched by each period's `version`. */
export interface MapScene {
  periods: MapPeriod[];
  objects: ObjectSpan[];
  /** The servers that have objects of their own. */
  servers?: string[];
}

/** What one import holds. */
export interface MapContents {
  source: 'tiled' | 'grid' | 'image' | null;
  layers: number;
  images: number;
  objects: number;
  kinds: number;
  blockedTiles: number;
  /** Some tile, object or kind blocks. */
  hasWalls: boolean;
}

/** One import of a map. It holds from `since` until the next; the first also holds before. */
export interface MapImport extends MapPeriod {
  id: number;
  /** The hash of its document, so equal imports share it. */
  version: string;
  importedAt: number;
  importedBy: string | null;
  fileName: string;
  contents: MapContents;
  /** The file of its blocked tiles and costs. */
  surfaceGrid: string | null;
  warnings: string[];
}

export interface MapImportResult extends MapImport {
  /** The map was like this already, so nothing was stored. */
  isUnchanged: boolean;
  isFirst: boolean;
}

export interface MapSummary {
  map: string;
  /** The latest. */
  geometry: MapGeometry;
  imports: number;
}
