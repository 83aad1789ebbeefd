import { Connection } from '../connect/connection';
import { Diagnosis } from '../diagnose/diagnosis';
import type { Diagnostician } from '../diagnose/diagnostician';
import { startDiagnosing } from '../diagnose/services';
import { Ingest } from '../ingest/ingest';
import { createMapServices } from '../maps/services';
import { startCounting } from '../operations/counting';
import type { OwnFigures } from '../operations/own-figures';
import type { EncoderThread } from '../recording/encoder-thread';
import { Head } from '../recording/head';
import { Sealer } from '../recording/sealer';
import { Storage } from '../storage/storage';
import { type Footing, openCore } from './core';
import type { View } from './view';

const SEAL_CHECK_INTERVAL_MS = 250;

/** The half of the engine that takes events in, and seals, diagnoses and counts them, in the node's own folder. */
export interface Recorder extends View {
  head: Head;
  ingest: Ingest;
  sealer: Sealer;
  diagnostician: Diagnostician;
  figures: OwnFigures;
}

export async function openRecorder(footing: Footing, encoder?: EncoderThread): Promise<Recorder> {
  const head = new Head(await footing.store.journal.lastId());
  const core = await openCore(footing, head);
  const { store, recording, sessions, signals, settings, jobs, now } = core;
  const { beforeTrim } = signals;
  const sealer = new Sealer({ store, head, recording, now, maxStreams: settings.maxOpenSessions, beforeTrim, encoder });
  const ingest = new Ingest(core, head, sealer);
  const storage = new Storage(core, head, sealer);
  beforeTrim.on(() => sessions.save());
  jobs.every(SEAL_CHECK_INTERVAL_MS, 'sealing', () => sealer.isDue && sealer.seal());

  const maps = await createMapServices(core);
  const diagnostician = await startDiagnosing(core, maps);
  const diagnosis = new Diagnosis(core, diagnostician, diagnostician.signals);
  const figures = await startCounting(core, diagnostician);
  const connection = new Connection(core, maps.maps);
  return { core, head, ingest, sealer, storage, ...maps, diagnostician, diagnosis, figures, connection };
}
