import type { Projection } from '@/lib/geometry/projection';
import { mapPeriods } from '@/lib/map/geometry';
import { Ground } from '@/lib/map/ground';
import { ObjectHistory } from '@/lib/map/object-history';
import type { MapGeometry, MapScene } from '@/lib/model/map';
import type { MapArt } from './map-art';
import { ObjectArt } from './render/object-art';
import { Town } from './render/town';

/** A map over a stretch of time, ready to draw. */
export class Scenery {
  /** Its walls, costs and objects, as diagnosis sees them. */
  readonly ground: Ground;
  private readonly towns = new Map<MapGeometry, Town>();

  constructor(
    readonly scene: MapScene,
    private readonly arts: readonly MapArt[] = [],
  ) {
    const get = (version: string): MapArt['imported'] | undefined =>
      arts.find((art) => art.version === version)?.imported;
    this.ground = new Ground(scene.periods, ObjectHistory.ofSpans(scene.objects), { hasWalls: arts.length > 0, get });
  }

  /** Bare ground of a given geometry. */
  static of(geometry: MapGeometry): Scenery {
    return new Scenery({ periods: [{ since: 0, geometry }], objects: [] });
  }

  static undeclared(map = ''): Scenery {
    return new Scenery({ periods: mapPeriods(map, [], []), objects: [] });
  }

  geometryAt(t: number): MapGeometry {
    return this.ground.geometryAt(t);
  }

  artAt(t: number): MapArt | undefined {
    const { version } = this.geometryAt(t);
    return this.arts.find((art) => art.version === version);
  }

  /** How tiles are shaped on screen: as the art has them, even where the game counts in other units. */
  projectionAt(t: number): Projection {
    return this.artAt(t)?.terrain?.document.projection ?? this.geometryAt(t);
  }

  townAt(t: number): Town {
    const geometry = this.geometryAt(t);
    let town = this.towns.get(geometry);
    if (!town) {
      const { imported, terrain, objectImages = [] } = this.artAt(t) ?? {};
      const art = new ObjectArt(imported?.document.catalogue ?? null, objectImages, this.projectionAt(t));
      town = new Town(art, this.ground.history, imported, terrain);
      this.towns.set(geometry, town);
    }
    return town;
  }
}
