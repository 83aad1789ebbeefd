import { LRUCache } from 'lru-cache';
import { geometryAt, mapPeriods } from '@/lib/map/geometry';
import { objectSpans } from '@/lib/map/object-spans';
import type { EventOf } from '@/lib/model/events';
import type { MapGeometry, MapPeriod, MapScene, SceneQuery } from '@/lib/model/map';
import { ALL_TIME } from '@/lib/model/page';
import { kindOfStream, ownerOfStream } from '@/lib/model/stream';
import type { Core } from '../engine/core';
import { Signal } from '../engine/signal';

const LANDMARK_PAGE = 5000;

/** What each map was like at any time. */
export class Maps {
  /** An import changed a map's bounds, walls or costs from `start` on, so findings there may differ. */
  readonly imported = new Signal<{ map: string; start: number }>();
  private readonly periodsByMap = new LRUCache<string, Promise<MapPeriod[]>>({ max: 1000 });

  constructor(private readonly core: Core) {
    core.signals.batch.on(({ streams }) => {
      for (const { stream } of streams) {
        if (kindOfStream(stream) === 'map') this.periodsByMap.delete(ownerOfStream(stream));
      }
    });
  }

  /** In time order, and never empty: a map that nothing declares has default tiles and no edge. */
  periods(map: string): Promise<MapPeriod[]> {
    let periods = this.periodsByMap.get(map);
    if (!periods) {
      periods = this.landmarks('map', map).then((events) => mapPeriods(map, events, []));
      this.periodsByMap.set(map, periods);
    }
    return periods;
  }

  /** Without a time, the latest. */
  async geometry(map: string, t = ALL_TIME.end): Promise<MapGeometry> {
    return geometryAt(await this.periods(map), t);
  }

  async scene(query: SceneQuery): Promise<MapScene> {
    const { map, start = ALL_TIME.start, end = ALL_TIME.end } = query;
    const periods = await this.periods(map);
    const spans = objectSpans(await this.landmarks('object', map), query, periods);
    return { periods, objects: spans.filter(({ since, until }) => since <= end && (until ?? Infinity) > start) };
  }

  private async landmarks<Type extends 'map' | 'object'>(type: Type, map: string): Promise<EventOf<Type>[]> {
    const events: EventOf<Type>[] = [];
    let cursor: string | undefined;
    do {
      const page = await this.core.store.landmarks.list({ type, map, cursor, limit: LANDMARK_PAGE });
      events.push(...page.items);
      cursor = page.next ?? undefined;
    } while (cursor);
    return events;
  }
}
