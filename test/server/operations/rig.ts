import { onTestFinished } from 'vitest';
import { startCollector } from '../../support/collector';
import { joinOf, T0 } from '../../support/walks';

export const MINUTE = 60_000;
export const DAY = 1440 * MINUTE;

/** A collector whose clock the test sets, and which it can restart. */
export async function startRig(t = T0) {
  const clock = { t };
  const now = () => clock.t;
  const rig = {
    clock,
    collector: await startCollector({ now }),
    async restart() {
      await rig.collector.close();
      rig.collector = await startCollector({ now, data: rig.collector.dataDir });
    },
    async send(events) {
      const { rejected } = await (await rig.collector.post(events)).json();
      if (rejected.length > 0) throw new Error(JSON.stringify(rejected));
      await rig.collector.engine.operations.settle();
    },
    get: (path, query = {}) => rig.collector.getJson(`/api/v1${path}?${new URLSearchParams(query)}`),
  };
  onTestFinished(() => rig.collector.close());
  return rig;
}

export function correctionAt(session, t, to = [5, 5]) {
  return { type: 'correction', session, t, from: [to[0] + 1, to[1]], to };
}

/** A position each second, both ends included. */
export function standing(session, start, end, [col, row] = [5, 5]) {
  return Array.from({ length: (end - start) / 1000 + 1 }, (_, at) => ({
    type: 'pos',
    session,
    t: start + at * 1000,
    col,
    row,
  }));
}

export function stay(session, start, end, fields = {}) {
  return [
    joinOf(session, { t: start, ...fields }),
    ...standing(session, start, end),
    { type: 'leave', session, t: end },
  ];
}
