/** The whole fleet in the form of one collector, for the dashboard's services and for commands. */
import { CohortNumbers } from '@/db/clickhouse/cohort-numbers';
import { openClickHouseStore } from '@/db/clickhouse/open-store';
import type { Store } from '@/db/store';
import { Diagnosis } from '../diagnose/diagnosis';
import { DiagnosisSignals } from '../diagnose/signals';
import { type Core, openCore } from '../engine/core';
import type { Recorder } from '../engine/recorder';
import type { View } from '../engine/view';
import { createMapServices } from '../maps/services';
import { Cohorts } from '../operations/cohorts';
import { Head } from '../recording/head';
import { fleetConnection } from './connection';
import { fleetDiagnosisWork } from './diagnosis-work';
import type { Directives } from './directives';
import { FleetFigures } from './figures';
import { announceLandmarks, type Following } from './following';
import type { Listing } from './listing';
import { News } from './news';
import type { FleetNode } from './node';
import type { Peers } from './peers';
import { FleetStorage } from './storage';
import { unshippedOf } from './unshipped';

/** Clocks that differ by less are taken to agree, so that a time is not moved anew by each report's delay. */
const CLOCK_STEP_MS = 5000;

export interface ViewParts {
  node: FleetNode;
  recorder: Recorder;
  peers: Peers;
  listing: Listing;
  following: Following;
  directives: Directives | undefined;
  flush(): Promise<void>;
}

function openStore({ node, recorder, peers, directives, flush }: ViewParts, numbers: CohortNumbers): Store {
  const { own, id, cluster } = node;
  const unshipped = unshippedOf(peers);
  const store = openClickHouseStore({ own, node: id, cluster, numbers, unshipped, flush, now: recorder.core.now });
  /** A token works, or stops working, at the collectors by the time that its maker is answered. */
  async function spread<Result>(change: Promise<Result>): Promise<Result> {
    const result = await change;
    await directives?.spreadPolicy();
    return result;
  }
  const { tokens } = recorder.core.store;
  return {
    ...store,
    tokens: {
      ...tokens,
      add: (token) => spread(tokens.add(token)),
      revoke: (name, at) => spread(tokens.revoke(name, at)),
    },
    sessions: {
      ...store.sessions,
      list(query, { servers }) {
        return store.sessions.list(query, {
          servers,
          ids: peers.answering().flatMap(({ report }) => report?.unjoined ?? []),
        });
      },
    },
  };
}

function followReports({ servers, store, now, notify }: Core, peers: Peers): void {
  peers.reported.on(async ({ peer: { report }, earlier }) => {
    if (!report) return;
    const offsetMs = Math.round((now() - report.now) / CLOCK_STEP_MS) * CLOCK_STEP_MS;
    for (const { server, heardAt, lastT } of report.servers) {
      const at = (heardAt ?? 0) + offsetMs;
      if (at >= (servers.presenceOf(server).heardAt ?? -Infinity)) servers.hear(server, at, lastT ?? at);
    }
    for (const [id, at] of report.tokenUses) if (at !== earlier?.tokenUses.get(id)) await store.tokens.noteUse(id, at);
    if (report.correctedBatches !== earlier?.correctedBatches) notify('corrections');
  });
}

/** `news` is absent for any folder but the dashboard's, since cases are kept only there. */
export async function openView(parts: ViewParts): Promise<{ view: View; news: News | undefined }> {
  const { node, recorder, peers, listing, following, directives } = parts;
  const numbers = new CohortNumbers(node.cluster);
  const store = openStore(parts, numbers);
  // The store gives the nodes' heads as chunks, so the view has none of its own.
  const noHead = new Head(Infinity);
  const core = await openCore({ ...recorder.core, store }, noHead);
  followReports(core, peers);
  following.onGround = (landmarks) => announceLandmarks(core, landmarks);

  const maps = await createMapServices(core);
  maps.maps.imported.on(async (change) => {
    recorder.maps.forget(change.map);
    await recorder.maps.imported.emit(change);
    directives?.noteMapsChanged();
  });
  const signals = new DiagnosisSignals();
  const news = node.role === 'dashboard' ? new News(node, core, signals) : undefined;
  const work = fleetDiagnosisWork({ ...parts, relist: () => listing.refresh(), readNews: async () => news?.catchUp() });
  const view: View = {
    core,
    ...maps,
    diagnosis: new Diagnosis(core, work, signals),
    figures: new FleetFigures({
      store: store.rollups,
      numbers,
      cohorts: await Cohorts.load(store.rollups),
      peers,
      nodeCount: () => listing.nodes.length,
      now: core.now,
    }),
    storage: new FleetStorage(core, noHead, peers),
    connection: fleetConnection(peers),
  };
  return { view, news };
}
