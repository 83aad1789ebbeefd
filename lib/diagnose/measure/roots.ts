/** Being anywhere else than at the spot of a root, once the client knows of it. */
import type { EffectEvent } from '../../model/events';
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
const MIN_TETHERED_PULLS = 3;

/**
 * Behind a long ping, or between sparse claims, no whole step may lie within a root. But an honest client walks only
 * in the time outside it: from its last claim, or from the target of a correction, by replaying its moves since the
 * corrected claim. These steps end further off than any of that.
 */
function straySteps(scene: Scene, excuses: Excuses, { start, end }: SpeedSpan, source: EffectEvent): Step[] {
  const { pulse, track, thresholds } = scene;
  const { samples } = pulse;
  const ack = scene.ackOf(source);
  if (ack === undefined || !pulse.isClaimed || scene.isStepping) return [];
  const rttMs = Math.max(scene.rttAt(start) ?? ack - start, ack - start - pulse.longMs);
  const isStalled = scene.silences.some(
    (silence) => silence.isStall && silence.start < end && silence.settledAt > start - rttMs,
  );
  if (isStalled || excuses.isCarried(start - rttMs, end)) return [];
  const knownBy = scene.knownBy(source);
  function freeTiles(from: number, to: number, rootedAt: number): number {
    const [since, until] = [samples.t(from), samples.t(to)];
    const rootedMs = Math.max(0, Math.min(until, end) - Math.max(since, rootedAt));
    const elapsedMs = Math.max(until - since, pulse.clientMs(from, to) || 0);
    return 1.05 * scene.reachTiles(scene.rules.lenientAt(since, until), elapsedMs - rootedMs);
  }
  const strays: Step[] = [];
  const servedAt = servedBy(scene, ack, end - start);
  for (let index = Math.max(1, samples.indexAt(knownBy) + 1); index < servedAt && samples.t(index - 1) < end; index++) {
    const step = stepAt(scene, index, pulse.turnMs(index));
    const beyondTiles = distance(step.from, step.to) - freeTiles(index - 1, index, knownBy);
    if (beyondTiles < STILL_TILES || excuses.isUnsettled(step.end) || excuses.isCarried(step.start, step.end)) continue;
    // Those sent before the root arrived before it.
    const earliest = step.start > knownBy ? start : start - thresholds.effectGraceMs;
    const sent = track.corrections.filter(({ t }) => t < step.end && t >= earliest);
    // The last that was due may have been held up on its way down, which no claim shows.
    const due = sent.findLast(({ t }) => t >= start && t <= step.end - rttMs);
    const heard = sent.filter((correction) => correction === due || correction.t >= step.start - rttMs - JITTER_MS);
    const isBeyond = ({ to, claim }: Correction): boolean =>
      claim >= 0 && distance(step.to, to) >= freeTiles(claim, index, ack) + thresholds.rootTiles;
    const isWithinRoot = step.start >= knownBy && step.end <= end;
    if (heard.every(isBeyond) && (beyondTiles >= thresholds.rootTiles || (isWithinRoot && heard.length > 0)))
      strays.push(step);
  }
  return strays;
}

function strayOffence(scene: Scene, excuses: Excuses, root: SpeedSpan): RootOffence | undefined {
  const { source, start } = root;
  if (source?.type !== 'effect') return undefined;
  const strays = straySteps(scene, excuses, root, source);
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

/** The first correction of a claim that was made under the root puts an honest client right, once it has arrived. */
function firstPullHeardAt({ track }: Scene, start: number, rttMs: number): number {
  const travelMs = rttMs > 0 ? 1.5 * rttMs + JITTER_MS : Infinity;
  return (track.corrections.find(({ t }) => t >= start + travelMs)?.t ?? Infinity) + travelMs;
}

/** A client that hears nothing stays near the spot too, if it stands still. */
function keepsWalking(scene: Scene, pulls: readonly Correction[]): boolean {
  const [first, last] = [pulls[0], pulls[pulls.length - 1]];
  if (pulls.length < MIN_TETHERED_PULLS || last.t - first.t < 0.9 * ROOT_SUSPICION_MS || first.claim < 0) return false;
  let moves = 0;
  for (let claim = first.claim + 1; claim <= last.claim; claim++) if (scene.stepLength(claim) > STILL_TILES) moves++;
  return scene.pulse.isClaimed && moves > 0.7 * (last.claim - first.claim);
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
    if (distance(step.from, step.to) === 0 || excuses.isUnsettled(step.end)) continue;
    const answered = track.corrections.findLast(({ t }) => t >= start && t <= step.end);
    const isBack = answered && distance(step.to, answered.to) < distance(step.from, answered.to);
    const isSnap = isBack && distance(step.from, answered.to) - distance(step.to, answered.to) > 1.5 * step.reachTiles;
    if (isSnap && distance(step.to, answered.to) <= 1.5 * step.reachTiles && !excuses.isCarried(step.start, step.end))
      obeyedAt = Math.min(obeyedAt, step.end);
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
    const heard = { sentAt: start, knownBy: since };
    const late = moves.filter((step) => step.start >= since && !excuses.isCarried(step.start, step.end, heard));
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
    const putRightAt = Math.min(since + rttMs + pulse.longMs, Math.max(since, firstPullHeardAt(scene, start, rttMs)));
    const pulls = track.corrections.filter(
      ({ t, client, to }) => t > putRightAt && t <= end && client && distance(client, to) > STILL_TILES,
    );
    const isPulledLong = pulls.length >= 2 && pulls[pulls.length - 1].t - pulls[0].t >= 0.9 * ROOT_SUSPICION_MS;
    const isPulledOn =
      isQuiet &&
      (proof === 'ack' ? isPulledLong : proof === 'none' && pulls.length > (isAcked || pulse.usualMs >= 500 ? 0 : 1));
    const walked = late.reduce((total, { from, to }) => total + distance(from, to), 0);
    const hasWalked =
      walked >= thresholds.rootTiles + (scene.isStepping ? 1 : 0) && (late.length > 1 || pulse.usualMs >= 500);
    if (!hasWalked && !(isPulledOn && !excuses.isCarried(pulls[0].t - pulse.usualMs, end, heard))) continue;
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
      proof: proof === 'none' && isTethered && keepsWalking(scene, pulls) ? 'tether' : proof,
    };
  }
  return undefined;
}

export function rootOffences(scene: Scene, excuses: Excuses): RootOffence[] {
  return scene.rules.roots.flatMap((root) => measureRoot(scene, excuses, root) ?? []);
}
