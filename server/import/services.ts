import type { DiagnosisServices } from '../diagnose/services';
import type { Core } from '../engine/core';
import type { MapServices } from '../maps/services';
import type { ReplayServices } from '../replay/services';

export type ImportServices = Record<never, never>;

export async function createImportServices(
  _core: Core,
  _earlier: MapServices & DiagnosisServices & ReplayServices,
): Promise<ImportServices> {
  return {};
}
