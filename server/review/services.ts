import type { AccessServices } from '../auth/services';
import type { DiagnosisServices } from '../diagnose/services';
import type { Core } from '../engine/core';
import type { MapServices } from '../maps/services';
import type { ReplayServices } from '../replay/services';

export type ReviewServices = Record<never, never>;

export async function createReviewServices(
  _core: Core,
  _earlier: MapServices & DiagnosisServices & ReplayServices & AccessServices,
): Promise<ReviewServices> {
  return {};
}
