import { HOUR_MS, MINUTE_MS } from '@/lib/model/durations';
import { floorTo } from '@/lib/operations/periods';
import type { DiagnosisServices } from '../diagnose/services';
import type { Core } from '../engine/core';
import { Webhooks } from '../webhooks/webhooks';
import { Alerts } from './alerts/alerts';
import { Watcher } from './alerts/watcher';
import { Cohorts } from './cohorts';
import { ExpectedServers } from './expected-servers';
import { FigureReader } from './figure-reader';
import { isLoss, Losses } from './losses';
import { Metrics } from './metrics';
import { Operations, type OperationsParts } from './operations';
import { Recent } from './recent/recent';
import { Backlog } from './rollups/backlog';
import { RollupWriter } from './rollups/rollup-writer';
import { Samples } from './rollups/samples';

export interface OperationsServices {
  operations: Operations;
  alerts: Alerts;
  alertWebhooks: Webhooks;
  metrics: Metrics;
}

const COUNT_INTERVAL_MS = 50;
const CHECK_INTERVAL_MS = 1000;
const SIGHTING_INTERVAL_MS = 30_000;

function followRecording({ core, recent, losses, writer, expected }: OperationsParts, metrics: Metrics): void {
  const { signals, store } = core;
  signals.batch.on(async (batch) => {
    recent.enqueue(batch);
    metrics.noteBatch(batch);
    for (const { events } of batch.source === 'journal' ? [] : batch.streams) {
      for (const event of events) if (event.type === 'gap' && isLoss(event)) losses.add(event);
    }
    // An import would outrun the job, and a command runs none.
    if (batch.source !== 'agent') await recent.catchUp();
  });
  signals.beforeTrim.on(async () => {
    await recent.catchUp();
    if (!core.isServing) await writer.saveTraffic();
  });
  signals.sessionsRemoved.on(async ({ sessions }) => {
    await recent.catchUp();
    for (const session of sessions) recent.sessions.delete(session);
    await store.rollups.removeMoves(sessions);
  });
  signals.closing.on(async () => {
    await recent.catchUp();
    await writer.writeAll();
    if (core.isServing) await expected.save();
  });
}

function followDiagnosis({ diagnosis, recent }: OperationsParts, backlog: Backlog, watcher: Watcher): void {
  const { signals } = diagnosis;
  signals.window.on(({ start }) => backlog.add([start]));
  signals.corrections.on((changed) => backlog.add(changed.map(({ start }) => floorTo(start, MINUTE_MS))));
  signals.findings.on((changes) => recent.judge(changes));
  signals.problems.on(() => watcher.noteProblemNews());
}

export async function createOperationsServices(
  core: Core,
  { diagnosis }: DiagnosisServices,
): Promise<OperationsServices> {
  const { store, jobs } = core;
  const cohorts = await Cohorts.load(store.rollups);
  const backlog = await Backlog.load(store.rollups);
  const samples = new Samples(store.rollups, cohorts);
  const recent = await Recent.open({ core, cohorts, samples, backlog });
  const reader = new FigureReader(store.rollups, recent.tallies, cohorts);
  const writer = new RollupWriter({ core, diagnosis, cohorts, backlog, samples, tallies: recent.tallies });
  const expected = await ExpectedServers.load(core);
  const parts = {
    core,
    diagnosis,
    cohorts,
    recent,
    samples,
    reader,
    writer,
    expected,
    losses: await Losses.load(core),
  };

  const operations = new Operations(parts);
  const alertWebhooks = new Webhooks(core, 'alerts');
  const watcher = new Watcher(parts, alertWebhooks);
  const alerts = new Alerts(core, watcher);
  const metrics = new Metrics({ core, diagnosis, operations, backlog, webhooks: alertWebhooks });
  followRecording(parts, metrics);
  followDiagnosis(parts, backlog, watcher);

  jobs.every(COUNT_INTERVAL_MS, 'counting batches', () => recent.catchUp());
  jobs.every(CHECK_INTERVAL_MS, 'ageing the recent figures', () => recent.sweep());
  jobs.every(CHECK_INTERVAL_MS, 'writing rollups', () => writer.writeDue());
  jobs.every(CHECK_INTERVAL_MS, 'checking alerts', () => alerts.check());
  jobs.every(SIGHTING_INTERVAL_MS, 'noting the servers heard', () => expected.save());
  jobs.every(HOUR_MS, 'thinning old traffic', () => writer.dropOldTraffic());
  return { operations, alerts, alertWebhooks, metrics };
}
