/** Stage one on the store: reads a stream's window with all that surrounds it, and measures it. */
import { LRUCache } from 'lru-cache';
import { AUDITS } from '@/lib/diagnose/audits';
import { type DiagnosisConfig, thresholdsFor } from '@/lib/diagnose/config';
import { measureServer } from '@/lib/diagnose/measure/server-window';
import { measureSession, type Surroundings } from '@/lib/diagnose/measure/session-window';
import type { ServerWindow, SessionWindow } from '@/lib/diagnose/symptoms';
import { contextOf, rowsOfMinute, windowOf } from '@/lib/diagnose/windows';
import type { JoinEvent } from '@/lib/model/events';
import type { TimeRange } from '@/lib/model/page';
import { serverStream, sessionStream } from '@/lib/model/stream';
import type { Rows } from '@/lib/wire/rows';
import type { Core } from '../engine/core';
import type { MapServices } from '../maps/services';
import type { AnalysedWindow } from './signals';

const MAX_CACHED_ROWS = 400_000;
const MAX_GAPS = 1000;
const GAP_LOOK_BACK_MS = 60_000;

export class Analyst {
  /** Neighbours' rows, of one minute each, until that stream has new events. */
  private readonly neighbourRows = new LRUCache<string, { minute: number; rows: Rows }>({
    maxSize: MAX_CACHED_ROWS,
    sizeCalculation: ({ rows }) => rows.length + 100,
  });
  private readonly gapsByWindow = new LRUCache<string, TimeRange[]>({ max: 1000 });
  /** A read that a batch overtook must not be cached. */
  private batches = 0;

  constructor(
    private readonly core: Core,
    private readonly maps: MapServices['maps'],
    private readonly configOf: () => DiagnosisConfig,
  ) {
    core.signals.batch.on(({ streams }) => {
      this.batches++;
      for (const { stream, events } of streams) {
        if (this.neighbourRows.size > 0) this.neighbourRows.delete(stream);
        if (events.some(({ type }) => type === 'gap')) this.gapsByWindow.clear();
      }
    });
    core.signals.sessionsRemoved.on(() => this.neighbourRows.clear());
  }

  /** Nothing, when the session has no event in that minute. */
  async sessionWindow(
    session: string,
    join: JoinEvent | null,
    minute: number,
  ): Promise<{ window: SessionWindow; analysed: AnalysedWindow } | undefined> {
    const { recording, servers } = this.core;
    const { rows, damaged } = await recording.withState(sessionStream(session), contextOf(minute));
    const { from, to } = rowsOfMinute(rows, minute);
    if (from === to) return undefined;
    const surroundings: Surroundings = {
      gaps: [...damaged, ...(join ? await this.serverGaps(join.server, minute) : [])],
      tickRate: join ? servers.startAt(join.server, rows.time(to - 1))?.tickRate : undefined,
      thresholdsOn: (map) => thresholdsFor(this.configOf(), map),
      groundOf: ({ map, instance }) => this.maps.ground({ map, instance, server: join?.server }),
      rowsOf: (other) => this.rowsOf(other, minute),
      neighbours: async (box) => {
        const ids = await recording.sessionsNear({ ...contextOf(minute), box, server: join?.server });
        const stored = await this.core.store.sessions.get(ids.filter((id) => id !== session).sort());
        return stored.flatMap((other) => (other.join && other.join.server === join?.server ? other.join : []));
      },
      audits: AUDITS,
    };
    const window = await measureSession({ session, join, minute, rows }, surroundings);
    return { window, analysed: { session, join, start: windowOf(minute).start, rows, from, to } };
  }

  async serverWindow(server: string, minute: number): Promise<ServerWindow | undefined> {
    const { recording, servers } = this.core;
    const { rows, damaged } = await recording.withState(serverStream(server), contextOf(minute));
    const summary = measureServer(rows, minute, {
      gaps: [...damaged, ...(await this.serverGaps(server, minute))],
      tickRate: servers.startAt(server, windowOf(minute).end)?.tickRate,
      thresholds: thresholdsFor(this.configOf(), null),
    });
    return summary && { server, minute, summary };
  }

  private async serverGaps(server: string, minute: number): Promise<TimeRange[]> {
    const key = `${minute} ${server}`;
    const cached = this.gapsByWindow.get(key);
    if (cached) return cached;
    const { batches } = this;
    const { start, end } = contextOf(minute);
    const query = { server, start: start - GAP_LOOK_BACK_MS, end, limit: MAX_GAPS };
    const { items } = await this.core.store.landmarks.list({ type: 'gap', ...query });
    const gaps = items.filter(({ session }) => session === undefined).map((gap) => ({ start: gap.t, end: gap.end }));
    if (batches === this.batches) this.gapsByWindow.set(key, gaps);
    return gaps;
  }

  private async rowsOf(session: string, minute: number): Promise<Rows> {
    const stream = sessionStream(session);
    const cached = this.neighbourRows.get(stream);
    if (cached?.minute === minute) return cached.rows;
    const { batches } = this;
    const { rows } = await this.core.recording.withState(stream, contextOf(minute));
    if (batches === this.batches) this.neighbourRows.set(stream, { minute, rows });
    return rows;
  }
}
