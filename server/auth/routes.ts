import type { Route } from '../http/route';

export const accessRoutes: Route[] = [];
