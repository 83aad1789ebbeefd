import type { Route } from '../http/route';

export const operationsRoutes: Route[] = [];
