import { kindOfStream, ownerOfStream } from '@/lib/model/stream';
import { Field, RowKind } from '@/lib/wire/rows';

const THRESHOLD_SPAN_MS = 1000;
const THRESHOLD_SHARE = 1.2;

/** The cause that holds most of the session's corrections during its fault. Faults that came by themselves are set aside. */
export function namedCause(findings, { session, range, natural }) {
  const during = findings.filter(
    (finding) => finding.session === session && finding.start <= range.end && finding.end >= range.start,
  );
  const own = during.filter(({ cause }) => !natural.includes(cause));
  const weights = new Map();
  for (const { cause, corrections, strength } of own.length > 0 ? own : during) {
    weights.set(cause, (weights.get(cause) ?? 0) + corrections + strength);
  }
  return [...weights].sort((one, other) => other[1] - one[1])[0]?.[0] ?? 'none';
}

/** The baseline: accuses whoever claims a fifth more than the highest granted speed over a second, teleports aside. */
export function accusedByThreshold(streams, limit) {
  const accused = new Set();
  for (const [stream, rows] of streams) {
    let [from, allowed, current] = [-1, limit, limit];
    for (let index = 0; index < rows.length && kindOfStream(stream) === 'session'; index++) {
      const event = rows.event(index);
      if (event?.type === 'effect' && event.kind === 'speed') current = event.speed ?? Infinity;
      if (event?.type === 'effect' && event.kind !== 'speed' && event.kind !== 'skill') from = -1;
      allowed = Math.max(allowed, current);
      if (rows.kind(index) !== RowKind.Claim || (from >= 0 && rows.time(index) - rows.time(from) < THRESHOLD_SPAN_MS))
        continue;
      const tiles = Math.hypot(
        ...[Field.Col, Field.Row].map((field) => rows.get(index, field) - rows.get(from, field)),
      );
      if (from >= 0 && (tiles * 1000) / (rows.time(index) - rows.time(from)) > THRESHOLD_SHARE * allowed)
        accused.add(ownerOfStream(stream));
      [from, allowed] = [index, current];
    }
  }
  return accused;
}
