/** Stage two on the store. It reads stage one's rows and the sessions' joins, and never an event. */
import { type DiagnosisConfig, thresholdsFor } from '@/lib/diagnose/config';
import { crowdSilenceOf } from '@/lib/diagnose/judge/crowd';
import { episodesOf } from '@/lib/diagnose/judge/episodes';
import { changesBetween, findingOf } from '@/lib/diagnose/judge/findings';
import type { CrowdSilence, SessionFile } from '@/lib/diagnose/judge/judgement';
import { cohortsOfFile, profileOf, withPopulation } from '@/lib/diagnose/judge/revise';
import { type ServerWindow, type SessionWindow, WindowFlag } from '@/lib/diagnose/symptoms';
import { minuteOf, windowOf } from '@/lib/diagnose/windows';
import type { JoinEvent } from '@/lib/model/events';
import type { FindingChange } from '@/lib/model/finding';
import type { Core } from '../engine/core';
import type { Backlog } from './backlog';
import { Census } from './census';
import type { DiagnosisSignals, ServerMinute } from './signals';

interface Crowd {
  silences: Map<string, [number, number][]>;
  claiming: number;
}

export class Judge {
  private readonly crowds = new Map<string, Crowd>();

  constructor(
    private readonly core: Core,
    private readonly backlog: Backlog,
    private readonly signals: DiagnosisSignals,
    private readonly configOf: () => DiagnosisConfig,
  ) {}

  /** Replaces the sessions' findings. `rewritten` are the minutes whose corrections stage one has just stored. */
  async judge(sessions: string[], rewritten: ServerMinute[]): Promise<void> {
    const { store, now, notify } = this.core;
    this.crowds.clear();
    const census = new Census(store.cohorts, thresholdsFor(this.configOf(), null));
    const joins = new Map((await store.sessions.get(sessions)).map(({ id, join }) => [id, join]));
    const heard = [];
    for (const session of sessions) {
      const file = await this.fileOf(session, joins.get(session) ?? null);
      const episodes = episodesOf(file);
      await census.setProfile(session, profileOf(file, episodes));
      heard.push({ file, episodes });
    }
    await this.reopen(await census.overturned(), new Set(sessions));
    await census.commit();

    const changes: FindingChange[] = [];
    const origins = new Map<string, string | null>();
    const minutes = new Map(rewritten.map((minute) => [`${minute.start} ${minute.server}`, minute]));
    for (const { file, episodes } of heard) {
      const population = await census.population(cohortsOfFile(file));
      const findings = withPopulation(episodes, file, population).map((episode) => {
        const finding = findingOf(episode, file);
        origins.set(finding.problem, episode.judgement.origin ?? null);
        return finding;
      });
      const stored = await store.findings.ofSession(file.session);
      const own = changesBetween(stored, findings, this.backlog.unannounced.has(file.session));
      changes.push(...own);
      for (const minute of revisedMinutes(file, own)) minutes.set(`${minute.start} ${minute.server}`, minute);
    }

    const news = changes.length > 0 ? await store.findings.apply(changes, origins, now()) : [];
    if (changes.length > 0) await this.announce(() => this.signals.findings.emit(changes));
    if (news.length > 0) await this.announce(() => this.signals.problems.emit(news));
    if (minutes.size > 0) await this.announce(() => this.signals.corrections.emit([...minutes.values()]));
    for (const session of sessions) this.backlog.unannounced.delete(session);
    if (changes.length === 0) return;
    notify('findings', { sessions: [...new Set(changes.map(({ before, after }) => (after ?? before)?.session))] });
    notify('problems');
  }

  async remove(sessions: string[]): Promise<void> {
    const { store, notify } = this.core;
    const census = new Census(store.cohorts, thresholdsFor(this.configOf(), null));
    for (const session of sessions) await census.retire(session);
    await census.commit();
    await store.findings.removeSessions(sessions);
    await store.windows.removeSessions(sessions);
    notify('findings', { sessions });
    notify('problems');
  }

  private announce(emit: () => Promise<void>): Promise<void> {
    return this.core.jobs.attempt('announcing findings', emit);
  }

  /** A tally changes only once, so whom it reopens must be on disk before it is. */
  private async reopen(overturned: string[], beingJudged: Set<string>): Promise<void> {
    const others = overturned.filter((session) => !beingJudged.has(session));
    if (others.length === 0) return;
    for (const session of others) this.backlog.unjudged.add(session);
    await this.core.store.diagnosisState.save([['reopened', JSON.stringify([...this.backlog.unjudged])]]);
  }

  private async fileOf(session: string, join: JoinEvent | null): Promise<SessionFile> {
    const { store, servers } = this.core;
    const windows = await store.windows.ofSession(session);
    const troubled = windows.filter(({ summary }) => summary.disputes || summary.offences);
    const startAt = (t: number): ReturnType<typeof servers.startAt> =>
      join ? servers.startAt(join.server, t) : undefined;
    let serverWindows: ServerWindow[] = [];
    const crowdSilences: CrowdSilence[] = [];
    if (join && troubled.length > 0) {
      const range = { first: troubled[0].minute - 1, last: troubled[troubled.length - 1].minute + 1 };
      serverWindows = await store.windows.ofServer(join.server, range);
      for (const { stall, pause } of troubled.flatMap(({ summary }) => summary.disputes ?? [])) {
        const silence = stall ?? pause;
        if (!silence) continue;
        const { silences, claiming } = await this.crowdAt(join.server, minuteOf(silence.end));
        crowdSilences.push(crowdSilenceOf(session, silence, silences, claiming));
      }
    }
    return {
      session,
      join,
      windows,
      serverWindows,
      crowdSilences,
      buildAt: (t) => startAt(t)?.build ?? null,
      tickRateAt: (t) => startAt(t)?.tickRate,
      thresholdsOn: (map) => thresholdsFor(this.configOf(), map),
    };
  }

  private async crowdAt(server: string, minute: number): Promise<Crowd> {
    const { windows } = this.core.store;
    const key = `${minute} ${server}`;
    let crowd = this.crowds.get(key);
    if (!crowd) {
      const query = { server, first: minute, last: minute };
      const claiming = await windows.count({ ...query, flags: WindowFlag.Claiming });
      const silent = await windows.list({ ...query, flags: WindowFlag.Silent });
      crowd = { claiming, silences: new Map(silent.map(({ session, summary }) => [session, summary.silences ?? []])) };
      this.crowds.set(key, crowd);
    }
    return crowd;
  }
}

/** The minutes whose corrections now belong to another finding, cause or verdict. */
function revisedMinutes({ windows }: SessionFile, changes: FindingChange[]): ServerMinute[] {
  const spans = changes.flatMap(({ before, after }) => {
    const hasOnlyGrown = before && after && before.problem === after.problem && before.end < after.end;
    const finding = after ?? before;
    if (finding?.kind !== 'pull-back') return [];
    return { first: minuteOf(hasOnlyGrown ? before.end : finding.start), last: minuteOf(finding.end) };
  });
  const isRevised = ({ minute, summary }: SessionWindow): boolean =>
    summary.corrections !== undefined && spans.some(({ first, last }) => first <= minute && minute <= last);
  return windows.filter(isRevised).map(({ server, minute }) => ({ server, start: windowOf(minute).start }));
}
