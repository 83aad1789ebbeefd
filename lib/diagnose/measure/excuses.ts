/** The reasons why a step that no walk explains may still be none of the client's doing. */
import type { GridPoint } from '../../geometry/transforms';
import type { EffectEvent } from '../../model/events';
import type { TimeRange } from '../../model/page';
import { Field } from '../../wire/rows';
import { PREDICTION_MS } from '../speed-rules';
import type { Scene } from './scene';
import { distance, pointOf } from './track';

export interface Displacement {
  effect: EffectEvent;
  origin: GridPoint | undefined;
  to: GridPoint;
  durationMs: number;
  /** An honest client has carried it out by then. */
  doneBy: number;
  /** What is left of the distance that it grants. */
  spareTiles: number;
}

export interface Step {
  from: GridPoint;
  to: GridPoint;
  start: number;
  end: number;
  /** How far a walk could have gone. */
  reachTiles: number;
}

interface Hearing {
  sentAt: number;
  knownBy: number;
}

const LANDING_TILES = 1.5;
const SMALL_CORRECTION_TILES = 1;
const SAME_PLACE_TILES = 0.01;
const MAX_PENDING_CORRECTIONS = 300;
const UNTIMED_PUSH_MS = 1000;
const SKILL_MS = 1000;
const MIN_UNSETTLING_MS = 500;

export function displacementsOf(scene: Scene): Displacement[] {
  const { positions, claims } = scene.track;
  return scene.effects.flatMap((effect) => {
    if (!('to' in effect)) return [];
    const samples = positions.length > 0 ? positions : claims;
    const before = samples.indexBefore(effect.t);
    const origin = before < 0 ? undefined : samples.point(before);
    const to = pointOf(effect.to);
    const isPush = effect.kind === 'knockback' || effect.kind === 'dash';
    const durationMs = isPush ? (effect.durationMs ?? UNTIMED_PUSH_MS) : 0;
    // The client may have walked on, and may push from there or towards a target that it sees elsewhere.
    const spareTiles = isPush
      ? 2 * (origin ? distance(origin, to) : scene.thresholds.blinkTiles) + 2 * LANDING_TILES
      : 0;
    return { effect, origin, to, durationMs, doneBy: scene.knownBy(effect) + durationMs, spareTiles };
  });
}

function unsettledStretches(scene: Scene): TimeRange[] {
  const { silences, track, thresholds, pulse } = scene;
  return silences.flatMap(({ isStall, start, end, settledAt }) => {
    const echoMs = (scene.rttAt(end) ?? 1500) + pulse.longMs + SKILL_MS;
    if (!isStall || end - start < MIN_UNSETTLING_MS + pulse.usualMs) return [];
    let until = -Infinity;
    for (const { t } of track.corrections) {
      if (t >= start - echoMs && t <= Math.max(settledAt, until) && t <= end + thresholds.longestStallMs)
        until = Math.max(t, end) + echoMs;
    }
    return until > end ? { start: end, end: until } : [];
  });
}

export class Excuses {
  private unsettled: TimeRange[] | undefined;
  private readonly displacements: Displacement[];

  constructor(private readonly scene: Scene) {
    this.displacements = displacementsOf(scene);
  }

  /** Messages arrive in order, so a client that has `heard` a later effect has had every push before it. */
  isPushed(start: number, end: number, heard?: Hearing): boolean {
    return this.displacements.some(({ effect, doneBy, durationMs }) => {
      const isDone = heard && effect.t < heard.sentAt && start > heard.knownBy + durationMs;
      return effect.t - PREDICTION_MS <= end && start <= doneBy && !isDone;
    });
  }

  /** While a displacement or free movement may be under way, walls and roots do not hold. */
  isCarried(start: number, end: number, heard?: Hearing): boolean {
    const { scene } = this;
    return (
      this.isPushed(start, end, heard) ||
      scene.rules.grants.some(({ source, endedBy, ...span }) => {
        if (source?.type !== 'effect') return false;
        const lastHeard = endedBy?.type === 'effect' ? endedBy : source;
        return span.start - PREDICTION_MS <= end && start <= span.end + scene.knownBy(lastHeard) - lastHeard.t;
      })
    );
  }

  explains(step: Step): boolean {
    return (
      this.isDisplaced(step) ||
      this.isUnsettled(step.end) ||
      this.rejoinsServer(step) ||
      this.obeysCorrection(step) ||
      this.followsServer(step)
    );
  }

  /** A skill grants no movement, but a game that leaves its blink unreported is likelier than a cheat that times one. */
  skillAt({ start, end }: Pick<Step, 'start' | 'end'>): EffectEvent | undefined {
    const earliest = start - SKILL_MS - (this.scene.rttAt(end) ?? 0);
    return this.scene.effects.findLast(({ kind, t }) => kind === 'skill' && t >= earliest && t <= end + PREDICTION_MS);
  }

  /** The client went to where a correction put it, and may have replayed its moves since from there. */
  obeysCorrection({ from, to, start, end, reachTiles }: Step): boolean {
    const { scene } = this;
    const { corrections } = scene.track;
    const length = distance(from, to);
    const soonMs = (scene.rttAt(end) ?? 500) + 500;
    const last = corrections.findLastIndex(({ t }) => t <= end);
    for (let place = last; place >= 0 && place > last - MAX_PENDING_CORRECTIONS; place--) {
      const { t, client = from, to: target, hasFrom } = corrections[place];
      if (t < start - scene.thresholds.effectGraceMs - scene.thresholds.longestStallMs) break;
      const [cols, rows] = [target.col - client.col, target.row - client.row];
      const isSlight = Math.hypot(cols, rows) < SMALL_CORRECTION_TILES && length - reachTiles < SMALL_CORRECTION_TILES;
      if (isSlight && hasFrom && t < start - soonMs) continue;
      const isTowards =
        (to.col - from.col) * (target.col - from.col) + (to.row - from.row) * (target.row - from.row) > 0;
      const replayTiles = scene.reachTiles(scene.rules.lenientAt(t, end), Math.min(end - t, soonMs)) + reachTiles;
      const isAtTarget = isTowards && distance(to, target) < Math.min(0.8 * length, replayTiles + LANDING_TILES);
      const isShifted =
        distance(to, { col: from.col + cols, row: from.row + rows }) <= Math.min(reachTiles, 0.95 * length);
      // An engine may log the correction after the claim that obeys it, but not one that it provoked.
      if ((isAtTarget || isShifted) && !(t === end && distance(client, to) === 0)) return true;
    }
    return false;
  }

  /** After a correction a client may land anywhere between its replayed moves and the corrections still to come. */
  isShaken({ from, to, start, end }: Step): boolean {
    const { track, silences, thresholds } = this.scene;
    // The way down may stay blocked for longer than the way up, which no claim shows.
    const lastAt = track.corrections.findLast(({ t }) => t <= start)?.t ?? -Infinity;
    const mayBeHeld =
      start - lastAt < thresholds.longestStallMs &&
      silences.some(
        (silence) =>
          silence.isBurst &&
          silence.end - silence.start > SKILL_MS + this.scene.pulse.usualMs &&
          silence.end <= lastAt &&
          lastAt <= silence.settledAt,
      );
    const earliest = Math.min(start - (this.scene.rttAt(end) ?? 2000) - SKILL_MS, mayBeHeld ? lastAt : Infinity);
    const replayTiles = (t: number): number => this.scene.reachTiles(this.scene.rules.lenientAt(t, end), end - t);
    return this.scene.track.corrections.some(
      ({ t, client, to: target }) =>
        t >= earliest &&
        t <= start &&
        Math.max(replayTiles(t), client ? 3 * distance(client, target) : 0) > distance(from, to),
    );
  }

  /** Corrections that cross a stall are replayed over seconds of movement, and may draw further ones for a while. */
  isUnsettled(t: number): boolean {
    this.unsettled ??= unsettledStretches(this.scene);
    return this.unsettled.some(({ start, end }) => start <= t && t <= end);
  }

  private isDisplaced({ from, to, start, end, reachTiles }: Step): boolean {
    const { scene } = this;
    for (const displacement of this.displacements) {
      const { effect, origin, doneBy } = displacement;
      if (end < effect.t - PREDICTION_MS) continue;
      const isInFlight = start <= doneBy;
      const walkedTiles = isInFlight
        ? scene.reachTiles(scene.rules.lenientAt(effect.t, end), Math.max(0, end - effect.t))
        : 0;
      const lands = (at: GridPoint | undefined): boolean =>
        !!at &&
        distance(to, at) <= reachTiles + walkedTiles + LANDING_TILES &&
        (distance(to, at) < distance(from, at) || distance(from, to) > reachTiles + LANDING_TILES);
      if (effect.kind === 'map' && isInFlight) return true;
      if (effect.kind === 'map' || effect.kind === 'teleport') {
        // A claim from before the teleport may arrive after one from beyond it.
        if (lands(displacement.to) || (isInFlight && lands(origin))) return true;
      } else if (
        isInFlight &&
        distance(to, displacement.to) <= reachTiles + LANDING_TILES &&
        distance(to, displacement.to) < distance(from, displacement.to)
      ) {
        // However far the client had walked before it heard of the push, it ends there, and may walk on.
        return true;
      } else if (
        isInFlight &&
        distance(from, displacement.to) - distance(to, displacement.to) > 0.8 * distance(from, to)
      ) {
        return true;
      } else if (isInFlight && distance(from, to) - reachTiles <= displacement.spareTiles) {
        displacement.spareTiles -= Math.max(0, distance(from, to) - reachTiles);
        return true;
      }
    }
    return false;
  }

  /** The two sides differed, and now the client is where the server has it. */
  private rejoinsServer({ from, to, end }: Step): boolean {
    const { claims } = this.scene.track;
    const missTiles = (claim: number, { col, row }: GridPoint): number =>
      Math.hypot(claims.get(claim, Field.ExpectedCol) - col, claims.get(claim, Field.ExpectedRow) - row);
    for (let claim = claims.indexAt(end); claim > 0 && claims.t(claim) === end; claim--) {
      if (missTiles(claim, to) < SAME_PLACE_TILES && missTiles(claim - 1, from) > SMALL_CORRECTION_TILES) return true;
    }
    return false;
  }

  /** The server had the player there first, so it moved them without saying so. */
  private followsServer({ from, to, end, reachTiles }: Step): boolean {
    const { track, pulse, thresholds } = this.scene;
    const length = distance(from, to);
    const before =
      pulse.isClaimed && length - reachTiles > SMALL_CORRECTION_TILES ? track.positions.indexBefore(end) : -1;
    return (
      before >= 0 &&
      end - track.positions.t(before) < thresholds.longestStallMs &&
      distance(to, track.positions.point(before)) < 0.3 * length
    );
  }
}
