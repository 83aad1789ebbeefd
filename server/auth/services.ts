import type { Core } from '../engine/core';

export type AccessServices = Record<never, never>;

export async function createAccessServices(_core: Core): Promise<AccessServices> {
  return {};
}
