import { openSqliteStore } from '@/db/sqlite/open-store';
import { type AccessServices, createAccessServices } from '../auth/services';
import { type ConnectionServices, createConnectionServices } from '../connect/services';
import { createDiagnosisServices, type DiagnosisServices } from '../diagnose/services';
import { createImportServices, type ImportServices } from '../import/services';
import { Ingest } from '../ingest/ingest';
import { createLog } from '../log';
import { createMapServices, type MapServices } from '../maps/services';
import { createOperationsServices, type OperationsServices } from '../operations/services';
import type { EncoderThread } from '../recording/encoder-thread';
import { EventExport } from '../recording/event-export';
import { Head } from '../recording/head';
import { Recording } from '../recording/recording';
import { Sealer } from '../recording/sealer';
import { createReplayServices, type ReplayServices } from '../replay/services';
import { createReviewServices, type ReviewServices } from '../review/services';
import { Servers } from '../sessions/servers';
import { Sessions } from '../sessions/sessions';
import type { Settings } from '../settings';
import { Storage } from '../storage/storage';
import type { Core } from './core';
import { Jobs } from './jobs';
import type { Remote } from './remote';
import { Signal } from './signal';

export interface EngineServices
  extends MapServices,
    DiagnosisServices,
    ReplayServices,
    OperationsServices,
    AccessServices,
    ReviewServices,
    ImportServices,
    ConnectionServices {
  ingest: Ingest;
  sealer: Sealer;
  sessions: Sessions;
  servers: Servers;
  events: EventExport;
  storage: Storage;
}

/** The engine as HTTP routes and commands see it: its asynchronous methods, in whichever thread or process. */
export type Engine = Remote<EngineServices>;

export interface EngineOptions {
  settings: Settings;
  isServing: boolean;
  notify?: (topic: string, payload?: unknown) => void;
  now?: () => number;
  encoder?: EncoderThread;
}

export interface OpenEngine {
  services: EngineServices;
  core: Core;
  close(): Promise<void>;
}

const SEAL_CHECK_INTERVAL_MS = 250;

/** Opens the store and everything that works on it. The caller must hold the folder's lock. */
export async function openEngine(options: EngineOptions): Promise<OpenEngine> {
  const { settings, isServing, notify = () => {}, now = Date.now } = options;
  const log = createLog(settings);
  const store = openSqliteStore(settings.dataDir);
  const head = new Head(await store.journal.lastId());
  const recording = new Recording(store, head, log);
  const servers = await Servers.load(store, now);
  const sessions = new Sessions(store, head, servers);
  const jobs = new Jobs(log);
  const signals: Core['signals'] = {
    batch: new Signal(),
    beforeTrim: new Signal(),
    sessionsRemoved: new Signal(),
    refused: new Signal(),
    closing: new Signal(),
  };
  const core: Core = { settings, store, recording, sessions, servers, signals, jobs, log, isServing, now, notify };
  const sealer = new Sealer({
    store,
    head,
    recording,
    now,
    maxStreams: settings.maxOpenSessions,
    beforeTrim: signals.beforeTrim,
    encoder: options.encoder,
  });
  const ingest = new Ingest(core, head, sealer);
  const storage = new Storage(core, head, sealer);
  signals.beforeTrim.on(() => sessions.save());

  const maps = await createMapServices(core);
  const diagnosed = { ...maps, ...(await createDiagnosisServices(core, maps)) };
  const replayed = { ...diagnosed, ...(await createReplayServices(core, diagnosed)) };
  const guarded = { ...replayed, ...(await createAccessServices(core)) };
  const services: EngineServices = {
    ...guarded,
    ...(await createOperationsServices(core, diagnosed)),
    ...(await createReviewServices(core, guarded)),
    ...(await createImportServices(core, replayed)),
    ...(await createConnectionServices(core, diagnosed)),
    ingest,
    sealer,
    sessions,
    servers,
    events: new EventExport(recording),
    storage,
  };

  await ingest.recover();
  jobs.every(SEAL_CHECK_INTERVAL_MS, 'sealing', () => sealer.isDue && sealer.seal());
  if (isServing) jobs.start();

  async function close(): Promise<void> {
    await ingest.drain();
    await jobs.stop();
    // A failure here loses nothing, because the journal keeps whatever is not sealed.
    await jobs.attempt('closing', () => signals.closing.emit());
    await jobs.attempt('sealing', () => sealer.seal());
    await jobs.attempt('freeing disk', () => storage.shrink());
    await store.close();
  }
  return { services, core, close };
}
