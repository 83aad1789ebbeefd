import type { Route } from '../http/route';

export const mapRoutes: Route[] = [];
