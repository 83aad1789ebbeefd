import type { Core } from '../engine/core';
import type { MapServices } from '../maps/services';

export interface DiagnosisServices {
  diagnosis: {
    /** Resolves when the findings reflect every acknowledged event. */
    settle(): Promise<void>;
  };
}

export async function createDiagnosisServices(_core: Core, _earlier: MapServices): Promise<DiagnosisServices> {
  return { diagnosis: { settle: async () => {} } };
}
