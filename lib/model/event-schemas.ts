import { z } from 'zod';
import type { EventOf, EventType } from './events';
import { MAX_ID_LENGTH } from './limits';

const id = z
  .string()
  .min(1, 'must not be empty')
  .max(MAX_ID_LENGTH, `must be at most ${MAX_ID_LENGTH} characters`)
  // A lone surrogate has no UTF-8 form, so such an id could not be stored and found again.
  .refine((text) => !/\p{Surrogate}/u.test(text), 'must be valid Unicode');
const number = z.number();
const amount = z.number().min(0, 'must not be negative');
const size = z.number().positive('must be above 0');
const count = z.int().positive('must be above 0');
const coordinate = z.union(
  [number, z.enum(['NaN', 'Infinity', '-Infinity'])],
  'must be a number, "NaN", "Infinity" or "-Infinity"',
);
const pair = z.tuple([coordinate, coordinate], 'must be a pair [col, row]');
const data = z.record(
  z.string(),
  z.union([z.string(), number, z.boolean(), z.null()], 'must be text, a number, true, false or null'),
);

const timed = z.looseObject({
  t: number,
  frame: number.optional(),
  seq: number.optional(),
  data: data.optional(),
});
const inSession = timed.extend({ session: id });
const placed = inSession.extend({ col: coordinate, row: coordinate });
const effect = inSession.extend({ type: z.literal('effect'), id });

/** One schema for each event type. Unknown fields pass, and are stored. */
export const eventSchemas = {
  map: timed.extend({
    type: z.literal('map'),
    t: number.optional(),
    map: id,
    cols: count,
    rows: count,
    tileWidth: size,
    tileHeight: size,
    minCol: z.int().optional(),
    minRow: z.int().optional(),
    indexWidth: count.optional(),
  }),
  object: timed
    .extend({
      type: z.literal('object'),
      map: id,
      id,
      kind: z.string(),
      col: coordinate.optional(),
      row: coordinate.optional(),
      index: z.int().optional(),
      server: id.optional(),
      instance: id.optional(),
      cols: count.optional(),
      rows: count.optional(),
      direction: z.int().min(0).max(3).optional(),
      level: z.int().min(0).optional(),
      fence: z.union([z.boolean(), z.string()]).optional(),
      blocks: z.boolean().optional(),
      removed: z.boolean().optional(),
    })
    .refine(
      (event) => event.removed || event.index !== undefined || (event.col !== undefined && event.row !== undefined),
      'needs "col" and "row", or "index"',
    ),
  server: timed.extend({
    type: z.literal('server'),
    server: id,
    build: z.string().optional(),
    tickRate: size.optional(),
    stopped: z.boolean().optional(),
  }),
  tick: timed.extend({ type: z.literal('tick'), server: id, durationMs: number.optional() }),
  gap: timed
    .extend({
      type: z.literal('gap'),
      server: id,
      end: number,
      session: id.optional(),
      dropped: amount.optional(),
    })
    .refine((event) => event.end >= event.t, { path: ['end'], message: 'must not be before "t"' }),
  join: inSession.extend({
    type: z.literal('join'),
    player: id,
    server: id,
    map: id,
    name: z.string().optional(),
    clientBuild: z.string().optional(),
    network: z.string().optional(),
    role: z.enum(['player', 'unit', 'npc']).optional(),
    instance: id.optional(),
    speed: amount.nullish(),
    speedMetric: z.enum(['euclidean', 'manhattan', 'chebyshev', 'world']).optional(),
    motion: z.enum(['continuous', 'steps']).optional(),
    aoiRadius: amount.optional(),
    aoiSpace: z.enum(['world', 'grid']).optional(),
  }),
  leave: inSession.extend({ type: z.literal('leave') }),
  pos: placed.extend({ type: z.literal('pos'), height: coordinate.optional() }),
  claim: placed.extend({
    type: z.literal('claim'),
    height: coordinate.optional(),
    clientFrame: number.optional(),
    clientT: number.optional(),
    expected: pair.optional(),
    rttMs: number.optional(),
  }),
  seen: placed.extend({ type: z.literal('seen'), target: id }),
  correction: inSession.extend({
    type: z.literal('correction'),
    from: pair.optional(),
    to: pair,
    reason: z.string().optional(),
  }),
  effect: z.discriminatedUnion(
    'kind',
    [
      effect.extend({ kind: z.literal('speed'), speed: amount.nullable() }),
      effect.extend({ kind: z.literal('root'), durationMs: amount }),
      effect.extend({ kind: z.enum(['knockback', 'dash']), to: pair, durationMs: amount.optional() }),
      effect.extend({ kind: z.literal('teleport'), to: pair }),
      effect.extend({ kind: z.literal('free'), durationMs: amount.optional(), speed: amount.nullish() }),
      effect.extend({ kind: z.literal('skill'), name: z.string().optional() }),
      effect.extend({ kind: z.literal('map'), map: id, to: pair, instance: id.optional() }),
      effect.extend({ kind: z.literal('end'), effect: id }),
    ],
    'must be one of speed, root, knockback, dash, teleport, free, skill, map, end',
  ),
  ack: inSession.extend({ type: z.literal('ack'), id }),
  march: inSession.extend({
    type: z.literal('march'),
    to: pair,
    etaMs: amount.optional(),
    from: pair.optional(),
    speed: amount.optional(),
    path: z.array(pair).optional(),
    requested: pair.optional(),
    ended: z.enum(['arrived', 'cancelled']).optional(),
  }),
  view: placed.extend({
    type: z.literal('view'),
    radius: amount.optional(),
    halfWidth: amount.optional(),
    halfHeight: amount.optional(),
  }),
  aoi: inSession.extend({
    type: z.literal('aoi'),
    enter: z.array(id).optional(),
    exit: z.array(id).optional(),
  }),
  mark: timed.extend({
    type: z.literal('mark'),
    text: z.string(),
    kind: z.enum(['note', 'bug', 'deploy', 'report']).optional(),
    session: id.optional(),
    player: id.optional(),
    server: id.optional(),
    accused: id.optional(),
  }),
} satisfies { [Type in EventType]: z.ZodType<EventOf<Type>> };

export const idSchema = id;
