import type { DiagnosisConfig } from '@/lib/diagnose/config';
import { WindowFlag } from '@/lib/diagnose/symptoms';
import { minuteOf, minutesOfRows } from '@/lib/diagnose/windows';
import { UserError } from '@/lib/model/errors';
import type { Finding, FindingQuery, JudgedCorrection } from '@/lib/model/finding';
import { ALL_TIME, type Page } from '@/lib/model/page';
import type { Problem, ProblemQuery, SettableProblemState } from '@/lib/model/problem';
import { kindOfStream, type StreamKey } from '@/lib/model/stream';
import type { Core } from '../engine/core';
import { isComplete } from './backlog';
import type { Pipeline } from './pipeline';
import type { Scheduler } from './scheduler';
import type { DiagnosisSignals, ServerMinute } from './signals';

const STREAMS_IN_STEP = 20;

/** Findings and problems, as routes, commands and other services see them. */
export class Diagnosis {
  constructor(
    private readonly core: Core,
    private readonly pipeline: Pipeline,
    private readonly scheduler: Scheduler,
    readonly signals: DiagnosisSignals,
  ) {}

  /** Resolves when the findings reflect every acknowledged event. */
  settle(): Promise<void> {
    return this.scheduler.settle();
  }

  /** As `settle`, but only where little is owed, and never for long. */
  catchUp(): Promise<void> {
    return this.core.jobs.attempt('diagnosis', () => this.scheduler.catchUp());
  }

  /** The streams with windows out of date, and how many of those windows are complete and only waiting their turn. */
  async owed(): Promise<{ streams: number; completeMinutes: number }> {
    const { streams } = this.pipeline.backlog;
    let completeMinutes = 0;
    for (const dirty of streams.values())
      for (const minute of dirty.minutes) if (isComplete(minute, dirty)) completeMinutes++;
    return { streams: streams.size, completeMinutes };
  }

  findings(query: FindingQuery = {}): Promise<Page<Finding>> {
    return this.core.store.findings.list(query);
  }

  /** An id that was withdrawn gives its successor, or else its last version. */
  async finding(id: string): Promise<Finding> {
    const finding = await this.core.store.findings.resolve(id);
    if (finding) return finding;
    throw new UserError('not-found', `there is no finding "${id}". It never existed, or its session has expired.`);
  }

  /** The withdrawn ids that now lead to this one. */
  formerIds(id: string): Promise<string[]> {
    return this.core.store.findings.formerIds(id);
  }

  problems(query: ProblemQuery = {}): Promise<Page<Problem>> {
    return this.core.store.problems.list(query);
  }

  async problem(id: string): Promise<Problem> {
    const problem = await this.core.store.problems.get(id);
    if (problem) return problem;
    throw new UserError('not-found', `there is no problem "${id}". Its findings were revised, or have expired.`);
  }

  async setProblemState(id: string, state: SettableProblemState): Promise<Problem> {
    const { store, now, notify } = this.core;
    await this.problem(id);
    await store.problems.setState(id, state, now());
    notify('problems');
    return this.problem(id);
  }

  /** Every correction of one server's minute that has been judged, each with its finding. */
  async correctionsIn({ server, start }: ServerMinute): Promise<JudgedCorrection[]> {
    const { windows, findings } = this.core.store;
    const minute = minuteOf(start);
    const judged: JudgedCorrection[] = [];
    for (const { session, summary } of await windows.list({
      server,
      first: minute,
      last: minute,
      flags: WindowFlag.Disputed,
    })) {
      if (!summary.corrections) continue;
      const range = { start: summary.corrections[0][0], end: summary.corrections[summary.corrections.length - 1][0] };
      const { items } = await findings.list({
        session,
        kind: 'pull-back',
        ...range,
        limit: summary.corrections.length,
      });
      for (const [t, distanceTiles, place, map] of summary.corrections) {
        const finding = items.find(({ start, end }) => start <= t && t <= end);
        if (finding) judged.push({ session, t, distanceTiles, place, map, finding });
      }
    }
    return judged;
  }

  /** Takes effect for whatever is diagnosed from now on. */
  async configure(config: DiagnosisConfig): Promise<void> {
    this.pipeline.config = config;
  }

  /** Diagnoses the next few streams again from their events. Begin with the empty text, and pass `next` back. */
  async rediagnose(after: StreamKey): Promise<{ sessions: number; next: StreamKey | undefined }> {
    const { recording, now } = this.core;
    const page = await recording.streamsAfter(after, STREAMS_IN_STEP);
    const streams = page.filter((stream) => kindOfStream(stream) === 'session' || kindOfStream(stream) === 'server');
    for (const stream of streams) {
      for (let start: number | undefined = ALL_TIME.start; start !== undefined; ) {
        const { rows, nextStart } = await recording.page(stream, { start, end: ALL_TIME.end });
        this.pipeline.backlog.mark(stream, minutesOfRows(rows), ALL_TIME.start, now());
        start = nextStart;
      }
    }
    const tasks = streams.map((stream) => ({ stream }));
    while (tasks.length > 0) await this.pipeline.slice(tasks);
    const sessions = streams.filter((stream) => kindOfStream(stream) === 'session').length;
    return { sessions, next: page.length === STREAMS_IN_STEP ? page.at(-1) : undefined };
  }
}
