import type { Route } from '../http/route';

export const replayRoutes: Route[] = [];
