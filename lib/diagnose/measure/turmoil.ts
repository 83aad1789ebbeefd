/**
 * A stall or a late effect may set off corrections that feed each other: the client replays its moves from each one,
 * and lands where it never chose to go, in walls too. Until they cease, its path is not its own.
 */
import type { TimeRange } from '../../model/page';
import { Excuses } from './excuses';
import { crossedChanges } from './in-flight';
import type { Scene } from './scene';
import { type Correction, distance } from './track';
import { isRefusedInWall } from './wall-contact';

const UNREPORTED_RTT_MS = 1000;
const SLACK_MS = 1000;
const MIN_LEAP_TILES = 1;

/** A correction may be held up on its way down for seconds, and the leap that obeys it then draws the next. */
function answersReplay(scene: Scene, { claim }: Correction): boolean {
  const { samples, isClaimed } = scene.pulse;
  if (!isClaimed || claim < 1) return false;
  const [start, end] = [samples.t(claim - 1), samples.t(claim)];
  const walkMs = Math.max(end - start, scene.pulse.turnMs(claim)) * (1 + scene.thresholds.speedToleranceShare);
  const reachTiles = scene.reachTiles(scene.rules.lenientAt(start, end), walkMs);
  const step = { from: samples.point(claim - 1), to: samples.point(claim), start, end, reachTiles };
  return distance(step.from, step.to) > reachTiles + MIN_LEAP_TILES && new Excuses(scene).obeysCorrection(step);
}

function findTurmoils(scene: Scene): TimeRange[] {
  const { track, pulse, silences } = scene;
  const changes = crossedChanges(scene, track.corrections);
  const turmoils: TimeRange[] = [];
  let chain: { end: number; turmoil?: TimeRange; hasMetWall?: boolean } = { end: -Infinity };
  for (const [place, correction] of track.corrections.entries()) {
    const { t } = correction;
    const stall = silences.find(({ isStall, start, settledAt }) => isStall && start < t && t <= settledAt);
    const isLinked = (stall && stall.start <= chain.end) || (t > chain.end && answersReplay(scene, correction));
    if (t > chain.end && !isLinked) chain = { end: t };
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
