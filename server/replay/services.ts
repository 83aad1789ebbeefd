import type { DiagnosisServices } from '../diagnose/services';
import type { Core } from '../engine/core';
import type { MapServices } from '../maps/services';

export type ReplayServices = Record<never, never>;

export async function createReplayServices(
  _core: Core,
  _earlier: MapServices & DiagnosisServices,
): Promise<ReplayServices> {
  return {};
}
