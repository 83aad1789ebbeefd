import type { TimeRange } from '../model/page';

/** A finding is at the playhead from this long before it until this long after. */
const NEAR_MS = 5000;

/** Negative for a finding that is over. */
export function offsetOfFinding({ start, end }: TimeRange, t: number): number {
  return t < start ? start - t : Math.min(0, end - t);
}

export function nearestFirst<Found extends TimeRange>(findings: readonly Found[], t: number): Found[] {
  return findings.toSorted((one, other) => Math.abs(offsetOfFinding(one, t)) - Math.abs(offsetOfFinding(other, t)));
}

/** The findings at the playhead, the picked one first and then the nearest. */
export function findingsAt<Found extends TimeRange & { id: string }>(
  findings: readonly Found[],
  t: number,
  pickedId: string | undefined,
): Found[] {
  const present = findings.filter((finding) => Math.abs(offsetOfFinding(finding, t)) <= NEAR_MS);
  return nearestFirst(present, t).sort((one, other) => Number(other.id === pickedId) - Number(one.id === pickedId));
}
