import type { DiagnosisServices } from '../diagnose/services';
import type { Core } from '../engine/core';
import type { MapServices } from '../maps/services';
import type { ReplayServices } from '../replay/services';
import { Imports } from './imports';

export interface ImportServices {
  imports: Imports;
}

export async function createImportServices(
  core: Core,
  _earlier: MapServices & DiagnosisServices & ReplayServices,
): Promise<ImportServices> {
  return { imports: new Imports(core) };
}
