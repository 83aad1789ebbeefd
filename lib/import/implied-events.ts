/** The events that a table implies without having rows for them. */
import type { JoinEvent, ServerEvent } from '../model/events';
import type { Renaming } from './rename';
import type { ImpliedJoin } from './table-events';

/** Where a table's sessions are, when it does not say: together, and apart from every other recording. */
export interface Home {
  server: string;
  map: string;
}

export function homeOf(tag: string): Home {
  return { server: `table-${tag}`, map: `table-${tag}` };
}

export function completeJoin(implied: ImpliedJoin, renaming: Renaming, home: Home): JoinEvent {
  const join = renaming.event(implied);
  return { ...home, player: join.session, ...join };
}

/** The start of each server, for its tick rate. */
export function serverStarts(joins: JoinEvent[], tickRate: number | undefined): ServerEvent[] {
  if (tickRate === undefined) return [];
  const starts = new Map<string, number>();
  for (const { server, t } of joins) starts.set(server, Math.min(t, starts.get(server) ?? t));
  return [...starts].map(([server, t]) => ({ type: 'server', server, t, tickRate }));
}
