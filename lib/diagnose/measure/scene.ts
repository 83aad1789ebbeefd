/** One session's window, with all that the measurements share. */
import { stepLength } from '../../geometry/distance';
import { DEFAULT_TILE_SIZE, type GridPoint } from '../../geometry/transforms';
import type { Ground } from '../../map/ground';
import type { EffectEvent, SpeedMetric } from '../../model/events';
import type { TimeRange } from '../../model/page';
import { Field } from '../../wire/rows';
import type { Thresholds } from '../config';
import type { MismatchGeometry } from '../coordinates';
import { SpeedRules } from '../speed-rules';
import type { EffectClue, Located } from '../symptoms';
import { minuteOf, windowOf } from '../windows';
import type { Stay } from '../world';
import { roundingUnitOf, smoothedLengths } from './coarseness';
import { observedFrameMs, Pulse } from './pulse';
import { findSilences, type MeasuredSilence } from './silences';
import { placeOf, stayAt, type Track } from './track';

/** Claims that left before an acknowledgement may arrive just after it. */
const AFTER_ACK_MS = 250;
const MARCH_GRACE_MS = 1000;
/** A client reports its own round trip, so a vast one buys it nothing. */
const MAX_RTT_MS = 4000;

export interface SceneParts {
  track: Track;
  minute: number;
  tickRate: number | undefined;
  thresholds: Thresholds;
  grounds: ReadonlyMap<Stay, Ground>;
}

export class Scene {
  readonly track: Track;
  readonly minute: number;
  readonly window: TimeRange;
  readonly thresholds: Thresholds;
  readonly isTickRateDeclared: boolean;
  readonly frameMs: number | undefined;
  readonly isStepping: boolean;
  readonly pulse: Pulse;
  readonly effects: EffectEvent[];
  readonly silences: MeasuredSilence[];
  readonly rules: SpeedRules;
  /** The unit that a continuous walk's positions are rounded to; 0 where they are exact. */
  readonly roundingTiles: number;
  private readonly smoothed: Float64Array | undefined;
  private readonly metric: SpeedMetric;
  private readonly tileSize;
  private readonly grounds: SceneParts['grounds'];
  private readonly acks = new Map<EffectEvent, number>();

  constructor({ track, minute, tickRate, thresholds, grounds }: SceneParts) {
    const { join, events, positions, claims } = track;
    this.track = track;
    this.minute = minute;
    this.window = windowOf(minute);
    this.thresholds = thresholds;
    this.grounds = grounds;
    this.isTickRateDeclared = tickRate !== undefined;
    this.frameMs = tickRate ? 1000 / tickRate : observedFrameMs(positions) || observedFrameMs(claims) || undefined;
    this.isStepping = join?.motion === 'steps';
    this.metric = join?.speedMetric ?? (this.isStepping ? 'manhattan' : 'euclidean');
    this.tileSize = this.geometryAt(this.window.end);
    this.pulse = new Pulse(track, this.frameMs);
    this.effects = events.filter((event) => event.type === 'effect');

    const unacknowledged = new Map<string, EffectEvent>();
    for (const event of events) {
      if (event.type === 'effect') unacknowledged.set(event.id, event);
      const effect = event.type === 'ack' && unacknowledged.get(event.id);
      if (effect && unacknowledged.delete(effect.id)) this.acks.set(effect, event.t as number);
    }
    this.silences = findSilences(this);
    this.rules = new SpeedRules(join, events, (event) =>
      event.type === 'march' ? event.t + MARCH_GRACE_MS : this.knownBy(event),
    );
    this.roundingTiles = this.isStepping ? 0 : roundingUnitOf(this.pulse.samples);
    this.smoothed = this.roundingTiles > 0 ? smoothedLengths(this, this.roundingTiles) : undefined;
  }

  isOwn(t: number): boolean {
    return minuteOf(t) === this.minute;
  }

  overlapsWindow({ start, end }: TimeRange): boolean {
    return minuteOf(start) <= this.minute && this.minute <= minuteOf(end);
  }

  groundAt(t: number): Ground | undefined {
    const stay = stayAt(this.track, t);
    return stay && this.grounds.get(stay);
  }

  geometryAt(t: number): MismatchGeometry {
    return this.groundAt(t)?.geometryAt(t) ?? DEFAULT_TILE_SIZE;
  }

  /** In the unit that the session's speeds are given in. */
  length(cols: number, rows: number): number {
    return stepLength(cols, rows, this.metric, this.tileSize);
  }

  /** Of the step from the pulse's sample before `index`. */
  stepLength(index: number): number {
    const { samples } = this.pulse;
    return this.length(samples.col(index) - samples.col(index - 1), samples.row(index) - samples.row(index - 1));
  }

  /** The same, less what the rounding of positions adds. */
  walkedLength(index: number): number {
    return this.smoothed ? this.smoothed[index] : this.stepLength(index);
  }

  /** The most tiles, as the crow flies, that a speed covers in a time. */
  reachTiles(speed: number, ms: number): number {
    return (
      (speed * ms) /
      1000 /
      Math.min(this.length(1, 0), this.length(Math.SQRT1_2, Math.SQRT1_2), this.length(Math.SQRT1_2, -Math.SQRT1_2))
    );
  }

  rttAt(t: number): number | undefined {
    const { claims } = this.track;
    const rttMs = claims.length > 0 ? claims.get(Math.max(0, claims.indexAt(t)), Field.RttMs) : NaN;
    return rttMs >= 0 ? Math.min(rttMs, MAX_RTT_MS) : undefined;
  }

  ackOf(effect: EffectEvent): number | undefined {
    return this.acks.get(effect);
  }

  /** By its acknowledgement, or else after a grace that does not run while nothing gets through. */
  knownBy(effect: EffectEvent, graceMs = this.thresholds.effectGraceMs): number {
    let deadline = effect.t + graceMs;
    for (const { start, end, isStall, caughtUpAt } of this.silences) {
      if (start < deadline && caughtUpAt > effect.t)
        deadline += (isStall ? caughtUpAt : Math.max(end, effect.t)) - Math.max(start, effect.t);
    }
    return Math.min(deadline, (this.ackOf(effect) ?? Infinity) + AFTER_ACK_MS);
  }

  clueOf(effect: EffectEvent): EffectClue {
    const ack = this.ackOf(effect);
    return {
      kind: effect.kind,
      t: effect.t,
      ...((effect.kind === 'speed' || effect.kind === 'free') && { speed: effect.speed ?? null }),
      ...(effect.kind === 'skill' && effect.name !== undefined && { name: effect.name.slice(0, 64) }),
      ...(ack !== undefined && { ackMs: ack - effect.t }),
    };
  }

  located(start: number, end: number, peak: number, point: GridPoint | undefined): Located {
    return { start, end, peak, place: placeOf(point), map: stayAt(this.track, start)?.map ?? null };
  }
}
