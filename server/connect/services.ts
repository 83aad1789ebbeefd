import type { DiagnosisServices } from '../diagnose/services';
import type { Core } from '../engine/core';
import type { MapServices } from '../maps/services';

export type ConnectionServices = Record<never, never>;

export async function createConnectionServices(
  _core: Core,
  _earlier: MapServices & DiagnosisServices,
): Promise<ConnectionServices> {
  return {};
}
