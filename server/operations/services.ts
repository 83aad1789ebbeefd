import type { DiagnosisServices } from '../diagnose/services';
import type { Core } from '../engine/core';
import type { MapServices } from '../maps/services';

export type OperationsServices = Record<never, never>;

export async function createOperationsServices(
  _core: Core,
  _earlier: MapServices & DiagnosisServices,
): Promise<OperationsServices> {
  return {};
}
