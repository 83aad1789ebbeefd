import { z } from 'zod';
import { queryNumber, timeParameters } from '../http/parameters';
import { type Route, route } from '../http/route';

export const mapRoutes: Route[] = [
  route({
    method: 'GET',
    path: '/api/v1/maps/:id/geometry',
    access: 'read',
    summary: "Get a map's size, tile size and bounds at a time",
    query: z.object({ t: queryNumber.optional() }),
    handle: ({ engine, params, query }) => engine.maps.geometry(params.id, query.t),
  }),
  route({
    method: 'GET',
    path: '/api/v1/maps/:id/scene',
    access: 'read',
    summary: "Get a map's geometry and objects over a stretch of time",
    query: z.object({ ...timeParameters, server: z.string().optional(), instance: z.string().optional() }),
    handle: ({ engine, params, query }) => engine.maps.scene({ map: params.id, ...query }),
  }),
];
