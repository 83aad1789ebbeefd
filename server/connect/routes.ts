import type { Route } from '../http/route';

export const connectionRoutes: Route[] = [];
