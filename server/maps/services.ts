import type { Core } from '../engine/core';

export type MapServices = Record<never, never>;

export async function createMapServices(_core: Core): Promise<MapServices> {
  return {};
}
