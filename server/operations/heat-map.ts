import { setImmediate as yieldToOthers } from 'node:timers/promises';
import type { HeatLayer, RollupStore } from '@/db/rollups';
import { HOUR_MS, MINUTE_MS } from '@/lib/model/durations';
import type { HeatMap } from '@/lib/model/operations';
import { entryOf } from '@/lib/operations/collections';
import { cover, HEAT_RESOLUTIONS_MS, type Period, widen } from '@/lib/operations/periods';
import { heatTiles, TileCounts } from '@/lib/operations/tile-counts';
import type { Recent } from './recent/recent';
import { MINUTE_TRAFFIC_KEPT_MS } from './rollups/rollup-writer';
import type { Samples } from './rollups/samples';

const BYTES_A_SLICE = 200_000;

export interface HeatPlace {
  map: string;
  server?: string;
}

async function visitStored(
  store: RollupStore,
  layer: HeatLayer,
  place: HeatPlace,
  period: Period,
  visit: (body: Uint8Array) => void,
): Promise<void> {
  let bytes = 0;
  for (const part of cover(period, HEAT_RESOLUTIONS_MS)) {
    for (const { body } of await store.readHeat({ layer, ...place, ...part })) {
      visit(body);
      bytes += body.length;
      if (bytes < BYTES_A_SLICE) continue;
      bytes = 0;
      await yieldToOthers();
    }
  }
}

export async function readHeatMap(
  { store, recent, samples }: { store: RollupStore; recent: Recent; samples: Samples },
  place: HeatPlace,
  asked: Period,
  now: number,
): Promise<HeatMap> {
  const { from, to } = widen(asked, asked.from < now - MINUTE_TRAFFIC_KEPT_MS ? HOUR_MS : MINUTE_MS);
  const isHere = (map: string | null, server: string | null | undefined): boolean =>
    map === place.map && (place.server === undefined || server === place.server);

  const corrections = new TileCounts();
  const heldFrom = recent.tallies.holds(to - 1) ? Math.max(from, recent.tallies.from) : to;
  for (const session of recent.sessions.values()) {
    for (const { t, col, row } of session.corrections) {
      if (t >= heldFrom && t < to && isHere(session.mapAt(t), session.details?.server)) corrections.add(col, row, 1);
    }
  }
  await visitStored(store, 'corrections', place, { from, to: heldFrom }, (body) => corrections.addEncoded(body));

  // One layer for each size of cell, so that coarse rows do not blur fine ones.
  const traffic = new Map<number, TileCounts>();
  const addTraffic = (body: Uint8Array): void => entryOf(traffic, body[0], () => new TileCounts()).addEncoded(body);
  for (const { start, map, server, counts } of samples.traffic.values()) {
    if (start >= from && start < to && isHere(map, server)) addTraffic(counts.encode());
  }
  await visitStored(store, 'traffic', place, { from, to }, addTraffic);

  const count = [...corrections.cells.values()].reduce((sum, amount) => sum + amount, 0);
  return { start: from, end: to - 1, corrections: count, tiles: heatTiles(corrections, [...traffic.values()]) };
}
