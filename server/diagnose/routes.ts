import type { Route } from '../http/route';

export const diagnosisRoutes: Route[] = [];
