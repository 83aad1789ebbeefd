import type { Core } from '../engine/core';
import { Maps } from './maps';

export interface MapServices {
  maps: Maps;
}

export async function createMapServices(core: Core): Promise<MapServices> {
  return { maps: new Maps(core) };
}
