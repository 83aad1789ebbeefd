import type { Projection } from '@/lib/geometry/projection';
import { geometryAt, mapPeriods } from '@/lib/map/geometry';
import type { MapGeometry, MapScene } from '@/lib/model/map';

/** A map over a stretch of time, ready to draw. */
export class Scenery {
  constructor(readonly scene: MapScene) {}

  /** Bare ground of a given geometry. */
  static of(geometry: MapGeometry): Scenery {
    return new Scenery({ periods: [{ since: 0, geometry }], objects: [] });
  }

  static undeclared(map = ''): Scenery {
    return new Scenery({ periods: mapPeriods(map, [], []), objects: [] });
  }

  geometryAt(t: number): MapGeometry {
    return geometryAt(this.scene.periods, t);
  }

  /** How tiles are shaped on screen. */
  projectionAt(t: number): Projection {
    return this.geometryAt(t);
  }
}
