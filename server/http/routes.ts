import { accessRoutes } from '../auth/routes';
import { connectionRoutes } from '../connect/routes';
import { diagnosisRoutes } from '../diagnose/routes';
import { fleetRoutes } from '../fleet/routes';
import { importRoutes } from '../import/routes';
import { ingestRoutes } from '../ingest/routes';
import { mapRoutes } from '../maps/routes';
import { metricsRoute, operationsRoutes } from '../operations/routes';
import { replayRoutes } from '../replay/routes';
import { reviewRoutes } from '../review/routes';
import { sessionRoutes } from '../sessions/routes';
import { storageRoutes } from '../storage/routes';
import { healthRoutes } from './health';
import type { Route } from './route';

/** Those that a collector without a dashboard has too. */
export const COLLECTOR_ROUTES: Route[] = [...healthRoutes, ...ingestRoutes, metricsRoute];

/** The whole API. The first route that matches answers. */
export const ROUTES: Route[] = [
  ...COLLECTOR_ROUTES,
  ...fleetRoutes,
  ...sessionRoutes,
  ...storageRoutes,
  ...mapRoutes,
  ...diagnosisRoutes,
  ...replayRoutes,
  ...operationsRoutes,
  ...accessRoutes,
  ...reviewRoutes,
  ...importRoutes,
  ...connectionRoutes,
];
