/**
 * A stall or a late effect may set off corrections that feed each other: the client replays its moves from each one,
 * and lands where it never chose to go, in walls too. Until they cease, its path is not its own.
 */
import type { TimeRange } from '../../model/page';
import { crossedChanges } from './in-flight';
import type { Scene } from './scene';
import { isRefusedInWall } from './wall-contact';

const UNREPORTED_RTT_MS = 1000;
const SLACK_MS = 1000;

function findTurmoils(scene: Scene): TimeRange[] {
  const { track, pulse, silences } = scene;
  const changes = crossedChanges(scene, track.corrections);
  const turmoils: TimeRange[] = [];
  let chain: { end: number; turmoil?: TimeRange; hasMetWall?: boolean } = { end: -Infinity };
  for (const [place, correction] of track.corrections.entries()) {
    const { t } = correction;
    const stall = silences.find(({ isStall, start, settledAt }) => isStall && start < t && t <= settledAt);
    if (t > chain.end && !(stall && stall.start <= chain.end)) chain = { end: t };
    chain.end = t + (scene.rttAt(t) ?? UNREPORTED_RTT_MS) + pulse.longMs + SLACK_MS;
    if (!chain.turmoil && !chain.hasMetWall && (stall || changes[place])) {
      chain.turmoil = { start: t, end: t };
      turmoils.push(chain.turmoil);
    }
    if (chain.turmoil) chain.turmoil.end = chain.end;
    else chain.hasMetWall ||= isRefusedInWall(scene, [correction]);
  }
  return turmoils;
}

const known = new WeakMap<Scene, TimeRange[]>();

export function isInTurmoil(scene: Scene, t: number): boolean {
  if (!known.has(scene)) known.set(scene, findTurmoils(scene));
  return !!known.get(scene)?.some(({ start, end }) => start < t && t <= end);
}
