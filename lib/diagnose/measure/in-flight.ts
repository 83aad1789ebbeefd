/** Which change of the rules, if any, the client had not yet heard of when it was corrected. */
import type { GridPoint } from '../../geometry/transforms';
import type { EffectEvent } from '../../model/events';
import { median } from '../numbers';
import { PREDICTION_MS } from '../speed-rules';
import type { EffectClue } from '../symptoms';
import { type Displacement, displacementsOf } from './excuses';
import type { Scene } from './scene';
import { type Correction, distance } from './track';

export interface RuleChange {
  clue: EffectClue;
  /** Any correction until then may be of a claim made before the client knew. */
  surelyUntil: number;
  /** Until then too, if the client is seen to keep to the old rule. */
  possiblyUntil: number;
  /** Claims already under way are corrected until then. */
  echoMs: number;
  speeds?: { before: number; after: number };
  displacement?: Displacement;
}

/** Without acknowledgements or a reported round trip, this is "soon after". */
const SOON_MS = 1000;

function changeOf(scene: Scene, effect: EffectEvent, t: number): RuleChange {
  const { samples, usualMs, longMs } = scene.pulse;
  const rttMs = scene.rttAt(t);
  const ack = scene.ackOf(effect);
  const sinceSentMs = t - effect.t;
  const clue = sinceSentMs > 0 ? { ...scene.clueOf(effect), t, isEnding: true } : scene.clueOf(effect);
  const echoMs = Math.max(rttMs ?? 0, ack === undefined ? 0 : ack - effect.t) + 2 * usualMs + 100;
  if (ack === undefined) {
    const soonMs = rttMs === undefined ? SOON_MS : 1.5 * rttMs + 300;
    const surelyUntil = scene.knownBy(effect, soonMs) + sinceSentMs + longMs;
    return { clue, surelyUntil, possiblyUntil: scene.knownBy(effect) + sinceSentMs, echoMs };
  }
  // The first claim after the acknowledgement still covers time before it.
  const next = samples.indexAt(ack + sinceSentMs) + 1;
  const until = (next < samples.length ? samples.t(next) : ack + sinceSentMs + longMs) + (scene.frameMs ?? 50);
  return { clue, surelyUntil: until, possiblyUntil: until, echoMs };
}

export function ruleChanges(scene: Scene): RuleChange[] {
  const { rules } = scene;
  const changes = displacementsOf(scene).map((displacement): RuleChange => {
    const change = changeOf(scene, displacement.effect, displacement.effect.t);
    return { ...change, displacement, echoMs: change.echoMs + displacement.durationMs };
  });
  function add(effect: EffectEvent, t: number, clue?: Partial<EffectClue>): void {
    const speeds = { before: rules.limitAt(t - 0.5), after: rules.limitAt(t) };
    if (speeds.before === speeds.after) return;
    const change = changeOf(scene, effect, t);
    changes.push({ ...change, clue: { ...change.clue, ...clue }, speeds });
  }
  for (const { source, endedBy, start, end } of [...rules.speeds, ...rules.grants, ...rules.roots]) {
    if (source?.type !== 'effect') continue;
    if (start === source.t) add(source, start);
    if (endedBy?.type === 'effect' && endedBy.kind === 'end') add(endedBy, end, { kind: source.kind, isEnding: true });
    else if (!endedBy && Number.isFinite(end)) add(source, end);
  }
  return changes.sort((one, other) => one.clue.t - other.clue.t);
}

/** The client's own speed over its last few claims. */
export function clientSpeedAt(scene: Scene, claim: number): number {
  const speeds: number[] = [];
  for (let index = claim; scene.pulse.isClaimed && index > 0 && index > claim - 3; index--) {
    const { pulse } = scene;
    const timeMs =
      pulse.clocks.length > 0
        ? pulse.turnMs(index)
        : Math.max(pulse.samples.t(index) - pulse.samples.t(index - 1), pulse.usualMs);
    speeds.push((scene.stepLength(index) * 1000) / timeMs);
    if (pulse.usualMs > 300) break;
  }
  return median(speeds);
}

/** Whether the client has moved faster than it can walk since a push was sent. */
function hasBeenPushed(scene: Scene, { effect, origin, to }: Displacement, claim: number): boolean {
  const { samples, isClaimed } = scene.pulse;
  for (let index = claim; isClaimed && index > 0 && samples.t(index) >= effect.t - PREDICTION_MS; index--) {
    const walk = (scene.rules.lenientAt(samples.t(index)) * scene.pulse.turnMs(index)) / 1000;
    const [before, after] = [samples.point(index - 1), samples.point(index)];
    const isOnward =
      !origin || distance(after, origin) > distance(before, origin) || distance(after, to) < distance(before, to);
    if (scene.stepLength(index) > 1.3 * walk && isOnward) return true;
    if (origin && distance(after, to) < 0.2 * distance(origin, to)) return true;
  }
  return false;
}

function isAhead({ track: { claims } }: Scene, claim: number, client: GridPoint, server: GridPoint): boolean {
  if (claim < 1) return false;
  const before = claims.point(claim - 1);
  const along =
    (client.col - before.col) * (client.col - server.col) + (client.row - before.row) * (client.row - server.row);
  return along > 0.7 * distance(client, before) * distance(client, server);
}

function isUnheard(scene: Scene, change: RuleChange, { t, client, to: target, claim }: Correction): boolean {
  const { clue, surelyUntil, possiblyUntil, speeds, displacement } = change;
  if (t < clue.t || t > Math.max(surelyUntil, possiblyUntil)) return false;
  const isSoon = t <= surelyUntil;
  if (speeds) {
    const { before, after } = speeds;
    const speed = clientSpeedAt(scene, claim);
    // A client that has missed a rise falls behind.
    if (after > before && before > 0 && client && isAhead(scene, claim, client, target)) return false;
    if (after > before) return !(speed > 1.1 * before) && (isSoon || speed > 0.9 * before);
    // A whole step after the acknowledgement, at neither speed, is another reading of the effect.
    const isAfterAck = claim > 0 && scene.track.claims.t(claim - 1) >= clue.t + (clue.ackMs ?? Infinity);
    if (isAfterAck && after > 0 && speed > 1.1 * after && speed < 0.9 * before) return false;
    // Once the old speed is granted again, keeping to it shows nothing.
    if (!isSoon && scene.rules.limitAt(t) >= before) return false;
    // Without claims there is no telling, and the grace is the client's.
    return isSoon || Number.isNaN(speed) || speed > (Number.isFinite(before) ? (after + before) / 2 : 1.5 * after);
  }
  if (!displacement) return false;
  const { effect, origin, to } = displacement;
  if (effect.kind === 'dash') return !hasBeenPushed(scene, displacement, claim);
  if (effect.kind === 'knockback') return isSoon || !hasBeenPushed(scene, displacement, claim);
  return isSoon || (!!client && !!origin && distance(client, origin) < distance(client, to));
}

/** For each correction, the change that it crossed. One that follows such a correction closely is its echo. */
export function crossedChanges(scene: Scene, corrections: readonly Correction[]): (RuleChange | undefined)[] {
  const changes = scene.effects.length > 0 ? ruleChanges(scene) : [];
  let last: { change: RuleChange; t: number } | undefined;
  return corrections.map((correction) => {
    const change = changes.findLast((candidate) => isUnheard(scene, candidate, correction));
    if (change) last = { change, t: correction.t };
    return last && correction.t <= last.t + last.change.echoMs ? last.change : undefined;
  });
}

/** The effect that was moving the client, or had just been, when it already knew of it. */
export function effectInForce(scene: Scene, t: number): EffectClue | undefined {
  const { rules, pulse, track } = scene;
  const lagMs = (scene.rttAt(t) ?? 300) + pulse.longMs + 300;
  const push = displacementsOf(scene).findLast(
    ({ effect, durationMs }) =>
      effect.t - PREDICTION_MS <= t && t <= (scene.ackOf(effect) ?? effect.t) + durationMs + lagMs + SOON_MS,
  );
  if (push) return scene.clueOf(push.effect);
  const span = [t, t - lagMs]
    .map((at) => rules.spanAt(at))
    .find(({ source, speed }) => source?.type === 'effect' && speed !== track.join?.speed);
  const source = span?.source ?? rules.roots.find(({ start, end }) => start <= t && t <= end + lagMs)?.source;
  return source?.type === 'effect' ? scene.clueOf(source) : undefined;
}
