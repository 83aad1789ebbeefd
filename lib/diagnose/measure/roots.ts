/** Being anywhere else than at the spot of a root, once the client knows of it. */
import { brief } from '../numbers';
import type { SpeedSpan } from '../speed-rules';
import type { RootOffence } from '../symptoms';
import type { Excuses, Step } from './excuses';
import type { Scene } from './scene';
import { isAccepted } from './speed';
import { type Correction, distance } from './track';
import { stepAt } from './trespass';

/** Before this, and a round trip and a half, nothing about a root is even suspicious. */
const ROOT_SUSPICION_MS = 1000;
const MIN_SUSPECT_ROOT_MS = 2500;
const JITTER_MS = 500;
const RUSH_CLAIMS = 5;
const RUSH_MS = 100;
const STILL_TILES = 0.05;

/**
 * Behind a long ping, corrections move even an honest client until the root is nearly over. But they move it only
 * to their target, plus what it had walked from the corrected claim until it confirmed the root. These steps end
 * further off than that.
 */
function straySteps(scene: Scene, excuses: Excuses, { start, end }: SpeedSpan, ack: number): Step[] {
  const { pulse, track, thresholds } = scene;
  const { samples } = pulse;
  const rttMs = Math.max(scene.rttAt(start) ?? ack - start, ack - start - pulse.longMs);
  const isStalled = scene.silences.some(
    (silence) => silence.isStall && silence.start < end && silence.settledAt > start - rttMs,
  );
  const confirming = samples.indexBefore(ack) + 1;
  if (!pulse.isClaimed || scene.isStepping || isStalled || excuses.isCarried(start - rttMs, end)) return [];
  function replayTiles({ t, claim }: Correction): number {
    const clientMs = claim < 0 ? NaN : claim < confirming ? pulse.clientMs(claim, confirming) : 0;
    const walkedMs = Number.isNaN(clientMs) ? Math.max(0, ack - t + JITTER_MS) : clientMs;
    return scene.reachTiles(scene.rules.lenientAt(Math.min(t, ack), ack), walkedMs) * 1.05;
  }
  const strays: Step[] = [];
  for (let index = confirming + 1; index < samples.length && samples.t(index) <= end; index++) {
    const step = stepAt(scene, index, pulse.turnMs(index));
    if (distance(step.from, step.to) < STILL_TILES || excuses.isUnsettled(step.end)) continue;
    const sent = track.corrections.filter(({ t }) => t < step.end && t > start - thresholds.effectGraceMs);
    // The last that was due may have been held up on its way down, which no claim shows.
    const due = sent.findLast(({ t }) => t <= step.end - rttMs);
    const heard = sent.filter((correction) => correction === due || correction.t >= step.start - rttMs - JITTER_MS);
    const isBeyond = (correction: Correction): boolean =>
      distance(step.to, correction.to) >= replayTiles(correction) + thresholds.rootTiles;
    if (heard.length > 0 && heard.every(isBeyond)) strays.push(step);
  }
  return strays;
}

function strayOffence(scene: Scene, excuses: Excuses, root: SpeedSpan): RootOffence | undefined {
  const { source, start } = root;
  if (source?.type !== 'effect') return undefined;
  const ack = scene.ackOf(source);
  const strays = ack === undefined ? [] : straySteps(scene, excuses, root, ack);
  if (strays.length === 0) return undefined;
  const { end } = strays[strays.length - 1];
  return {
    type: 'root',
    ...scene.located(start, end, end, strays[0].from),
    isAccepted: false,
    rttMs: scene.rttAt(end),
    root: scene.clueOf(source),
    tiles: brief(strays.reduce((total, { from, to }) => total + distance(from, to), 0)),
    proof: 'stray',
  };
}

/** A client that got a root very late serves it afterwards. */
function standsLater(scene: Scene, end: number): boolean {
  const { samples } = scene.pulse;
  const nextRoot = scene.rules.roots.find(({ start }) => start >= end)?.start ?? Infinity;
  const until = Math.min(end + scene.thresholds.rootGraceMs, nextRoot);
  let stillMs = 0;
  for (let index = samples.indexAt(end) + 1; index < samples.length && samples.t(index) < until; index++) {
    if (index > 0 && scene.stepLength(index) === 0) stillMs += samples.t(index) - samples.t(index - 1);
  }
  return stillMs >= ROOT_SUSPICION_MS;
}

/** A client that catches up after a stall serves a root in frames that take no time. This is its first claim beyond. */
function servedBy({ pulse, silences }: Scene, heardAt: number, durationMs: number): number {
  const { samples, usualMs } = pulse;
  const first = Math.max(1, samples.indexBefore(heardAt) + 1);
  // Without its frames there is no telling how many a rush of claims stands for.
  const last = pulse.clocks[0]?.name === 'clientFrame' ? -1 : samples.indexAt(heardAt + durationMs);
  for (let index = first; index + RUSH_CLAIMS <= last; index++) {
    if (samples.t(index + RUSH_CLAIMS) - samples.t(index) < Math.min(usualMs, RUSH_MS)) return index;
  }
  if (!silences.some(({ isStall, start, settledAt }) => isStall && start < heardAt + durationMs && settledAt > heardAt))
    return samples.length;
  let index = first;
  for (let ranMs = 0; index < samples.length; index++) {
    ranMs += pulse.turnMs(index) || usualMs;
    if (ranMs > durationMs) break;
  }
  return index;
}

function measureRoot(scene: Scene, excuses: Excuses, root: SpeedSpan): RootOffence | undefined {
  const { source, start, end } = root;
  const { pulse, thresholds, track } = scene;
  const { samples } = pulse;
  if (source?.type !== 'effect' || !scene.overlapsWindow({ start, end })) return undefined;
  if (track.gaps.some((gap) => gap.start < end && start < gap.end)) return undefined;
  const rttMs = Math.max(scene.rttAt(start) ?? 0, (scene.ackOf(source) ?? start) - start);
  const servedAt = servedBy(scene, scene.ackOf(source) ?? start, end - start);
  const moves: Step[] = [];
  let obeyedAt = Infinity;
  for (let index = Math.max(1, samples.indexAt(start) + 2); index < servedAt && samples.t(index) <= end; index++) {
    const step = stepAt(scene, index, pulse.turnMs(index));
    if (distance(step.from, step.to) === 0 || excuses.isCarried(step.start, step.end) || excuses.isUnsettled(step.end))
      continue;
    const answered = track.corrections.findLast(({ t }) => t >= start && t <= step.end);
    const isBack = answered && distance(step.to, answered.to) < distance(step.from, answered.to);
    const isSnap = isBack && distance(step.from, answered.to) - distance(step.to, answered.to) > 1.5 * step.reachTiles;
    if (isSnap && distance(step.to, answered.to) <= 1.5 * step.reachTiles) obeyedAt = Math.min(obeyedAt, step.end);
    if (!isBack && !excuses.obeysCorrection(step)) moves.push(step);
  }

  const isAcked = scene.ackOf(source) !== undefined;
  const knownBy = scene.knownBy(source, isAcked ? thresholds.effectGraceMs : thresholds.rootGraceMs + rttMs);
  const hasEarlierPulls = track.corrections.some(({ t }) => t < start && t >= start - thresholds.effectGraceMs / 2);
  const stages = [
    { proof: isAcked ? 'ack' : 'time', since: knownBy },
    // Messages arrive in order, so a client that obeyed a later correction had the root.
    { proof: 'correction', since: isAcked || hasEarlierPulls ? Infinity : obeyedAt },
    { proof: 'none', since: isAcked ? knownBy : scene.knownBy(source, ROOT_SUSPICION_MS + 1.5 * rttMs) },
  ] as const;
  const stray = strayOffence(scene, excuses, root);
  for (const { proof, since } of stages) {
    if (proof === 'none' && stray) return stray;
    const late = moves.filter((step) => step.start >= since);
    // A client that is put back after every claim seems to stand still, but is corrected again and again.
    const isQuiet =
      !excuses.isUnsettled(since) &&
      !scene.silences.some(
        (silence) =>
          silence.isStall &&
          silence.end - silence.start > JITTER_MS &&
          silence.start < end &&
          silence.settledAt > since,
      );
    const pulls = track.corrections.filter(
      ({ t, client, to }) => t > since + rttMs + pulse.longMs && t <= end && client && distance(client, to) > 0.05,
    );
    const isPulledLong = pulls.length >= 2 && pulls[pulls.length - 1].t - pulls[0].t >= 0.9 * ROOT_SUSPICION_MS;
    const isPulledOn =
      isQuiet &&
      (proof === 'ack' ? isPulledLong : proof === 'none' && pulls.length > (isAcked || pulse.usualMs >= 500 ? 0 : 1));
    const walked = late.reduce((total, { from, to }) => total + distance(from, to), 0);
    const hasWalked =
      walked >= thresholds.rootTiles + (scene.isStepping ? 1 : 0) && (late.length > 1 || pulse.usualMs >= 500);
    if (!hasWalked && !(isPulledOn && !excuses.isCarried(since, end))) continue;
    const until = Math.max(late.at(-1)?.end ?? since, isPulledOn ? pulls[pulls.length - 1].t : since);
    if (proof === 'correction' && until - since < ROOT_SUSPICION_MS) continue;
    // A client that never gets further than one round trip's walk is hearing the corrections, so its root is not late.
    const tetherTiles = 1.05 * scene.reachTiles(scene.rules.lenientAt(start, end), pulse.longMs + rttMs);
    const isTethered = isPulledOn && pulls.every(({ client, to }) => distance(client ?? to, to) <= tetherTiles);
    const isToTheEnd = until >= end - Math.max(500, 1.5 * pulse.longMs, rttMs + pulse.longMs);
    if (
      proof === 'none' &&
      (!isToTheEnd || (!isAcked && (end - start < MIN_SUSPECT_ROOT_MS || (!isTethered && standsLater(scene, end)))))
    )
      continue;
    return {
      type: 'root',
      ...scene.located(start, until, until, samples.point(Math.max(0, samples.indexAt(start)))),
      isAccepted: hasWalked && isAccepted(scene, until, late[late.length - 1].to, walked / 2),
      rttMs: scene.rttAt(until),
      root: scene.clueOf(source),
      tiles: brief(hasWalked ? walked : pulls.reduce((total, { client, to }) => total + distance(client ?? to, to), 0)),
      proof,
    };
  }
  return undefined;
}

export function rootOffences(scene: Scene, excuses: Excuses): RootOffence[] {
  return scene.rules.roots.flatMap((root) => measureRoot(scene, excuses, root) ?? []);
}
