import { accessRoutes } from '../auth/routes';
import { connectionRoutes } from '../connect/routes';
import { diagnosisRoutes } from '../diagnose/routes';
import { importRoutes } from '../import/routes';
import { ingestRoutes } from '../ingest/routes';
import { mapRoutes } from '../maps/routes';
import { operationsRoutes } from '../operations/routes';
import { replayRoutes } from '../replay/routes';
import { reviewRoutes } from '../review/routes';
import { sessionRoutes } from '../sessions/routes';
import { storageRoutes } from '../storage/routes';
import { healthRoutes } from './health';
import type { Route } from './route';

/** Every route of the collector. The first that matches answers. */
export const ROUTES: Route[] = [
  ...healthRoutes,
  ...ingestRoutes,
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
