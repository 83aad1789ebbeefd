import { useQuery } from '@tanstack/react-query';
import { useMemo } from 'react';
import type { MapScene, SceneQuery } from '@/lib/model/map';
import { Scenery } from './scenery';

export interface SceneryState {
  /** Bare ground until the map has loaded, and for a map that nothing declares. */
  scenery: Scenery;
  isLoading: boolean;
  error: Error | null;
}

export type SceneryQuery = Omit<SceneQuery, 'map'> & { map: string | null | undefined; live?: boolean };

const LIVE_REFRESH_MS = 5000;

/** Loads a map for a stretch of time. With `live`, new objects keep arriving. */
export function useScenery({ map, server, instance, start, end, live }: SceneryQuery): SceneryState {
  const { data, isLoading, error } = useQuery<MapScene>({
    queryKey: ['maps', 'scene', map, server, instance, start, end],
    enabled: Boolean(map),
    refetchInterval: live ? LIVE_REFRESH_MS : false,
    placeholderData: (previous) => (previous?.periods[0].geometry.map === map ? previous : undefined),
    async queryFn({ signal }): Promise<MapScene> {
      const given = Object.entries({ server, instance, start, end }).map(([name, value]) => [name, `${value ?? ''}`]);
      const path = `/api/v1/maps/${encodeURIComponent(map ?? '')}/scene?${new URLSearchParams(given)}`;
      const response = await fetch(path, { signal });
      if (!response.ok) throw new Error((await response.json()).error);
      return response.json();
    },
  });
  const scenery = useMemo(() => (data ? new Scenery(data) : Scenery.undeclared(map ?? '')), [data, map]);
  return { scenery, isLoading, error };
}
