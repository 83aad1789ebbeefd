import { DEFAULT_THRESHOLDS } from '../diagnose/config';
import { PREDICTION_MS, SpeedRules } from '../diagnose/speed-rules';
import { stepLength } from '../geometry/distance';
import type { GridPoint, TileSize } from '../geometry/transforms';
import type { EffectEvent, GameEvent, SpeedMetric } from '../model/events';
import type { Fix } from '../model/moment';
import type { TimeRange } from '../model/page';
import { isPlace, Link } from '../track/path';
import type { Track } from '../track/track';

/** A position, with running totals since the first. Totals compare only within one `leg`. */
export interface Stride extends Fix {
  /** Rises wherever the game moved the player, freed them, or the recording was lost. */
  leg: number;
  travelled: number;
  /** How far the rules let them go; always 0 where the game has no limit. */
  allowed: number;
  /** How long this position may have been held up on its way, judging by the silence before it. */
  lateMs: number;
}

/** Where the server put the player: by a pull-back, or by an effect that it granted. */
interface Placement extends Fix {
  isGranted: boolean;
}

/** A client obeys a pull-back or a teleport a round trip later. */
const PLACEMENT_DELAY_MS = 5000;
/** What was held up arrives within this long of the silence's end. */
const BURST_MS = 1000;
const FLIGHT_DELAY_MS = 1500;
const JITTER_MS = 150;

/** How far a player went and was allowed to go. Wherever there is doubt, it favours the player. */
export class Pace {
  readonly strides: Stride[] = [];
  readonly rules: SpeedRules;
  readonly metric: SpeedMetric;
  readonly hasLimit: boolean;
  /** Roots, from when the client must have known of each. */
  readonly holds: TimeRange[];
  /** Dashes and knockbacks, until the client must have finished each. */
  private readonly flights: TimeRange[];

  constructor(
    readonly track: Track,
    events: readonly GameEvent[],
    readonly tileSize: TileSize,
  ) {
    const { join } = track.actor;
    this.metric = join?.speedMetric ?? (track.isStepping ? 'manhattan' : 'euclidean');
    this.rules = new SpeedRules(join, events);
    this.hasLimit = this.rules.speeds.some(({ speed }) => Number.isFinite(speed));
    const acks = new Map(events.flatMap((event) => (event.type === 'ack' ? [[event.id, event.t] as const] : [])));
    const knownAt = ({ id, t }: EffectEvent, graceMs: number): number => acks.get(id) ?? t + graceMs;
    this.holds = this.rules.roots.map(({ source, end }) => ({
      start: knownAt(source as EffectEvent, DEFAULT_THRESHOLDS.effectGraceMs),
      end,
    }));
    this.flights = track.effects.items.flatMap((effect) =>
      effect.kind === 'dash' || effect.kind === 'knockback'
        ? {
            start: effect.t - PREDICTION_MS,
            end: knownAt(effect, FLIGHT_DELAY_MS) + (effect.durationMs ?? 0) + JITTER_MS,
          }
        : [],
    );
    const path = track.client.length > 1 ? track.client : track.server;
    const fixes = Array.from(path.times, (t, at) => ({
      t,
      col: path.cols[at],
      row: path.rows[at],
      isJump: path.links[at] === Link.Jump,
    }));
    this.measure(fixes.filter(({ col, row }) => isPlace(col, row)));
  }

  get unit(): string {
    return this.metric === 'world' ? 'units' : 'tiles';
  }

  distance(from: GridPoint, to: GridPoint): number {
    return stepLength(to.col - from.col, to.row - from.row, this.metric, this.tileSize);
  }

  /** The best average over `spanMs`: as a share of what was allowed, or else as a speed. */
  fastest(spanMs: number, asShare: boolean): number | undefined {
    const { strides } = this;
    let best: number | undefined;
    let end = 0;
    for (const from of strides) {
      while (end < strides.length && strides[end].t < from.t + spanMs) end++;
      const to = strides[end];
      if (to?.leg !== from.leg) continue;
      const elapsedMs = to.t - from.t;
      const measure = asShare ? to.allowed - from.allowed : elapsedMs / 1000;
      const stretched = measure * (1 + from.lateMs / elapsedMs);
      if (stretched > 0) best = Math.max(best ?? 0, (to.travelled - from.travelled) / stretched);
    }
    return best;
  }

  private measure(fixes: (Fix & { isJump: boolean })[]): void {
    const { track, strides } = this;
    const placements = [
      ...track.corrections.items.map(({ t, to }) => ({ t, to, isGranted: false })),
      ...track.effects.items.flatMap((effect) =>
        'to' in effect ? { t: effect.t, to: effect.to, isGranted: true } : [],
      ),
    ]
      .map(({ t, to, isGranted }) => ({ t, col: Number(to[0]), row: Number(to[1]), isGranted }))
      .sort((one, other) => one.t - other.t);
    let silence = { end: -Infinity, durationMs: 0 };

    for (const { isJump, ...fix } of fixes) {
      const last = strides.at(-1);
      if (!last) {
        strides.push({ ...fix, leg: 0, travelled: 0, allowed: 0, lateMs: JITTER_MS });
        continue;
      }
      while (placements[0]?.t < last.t - PLACEMENT_DELAY_MS) placements.shift();
      const walked = this.distance(last, fix);
      const placed = this.takeLanding(placements, fix, walked);
      const allowed = this.allowedBetween(last.t, fix.t);
      const isLost = track.gaps.some(({ start, end }) => start < fix.t && end > last.t);
      const isBroken =
        isLost ||
        // A game that declares no limit seldom marks its respawns and teleporters either.
        (isJump && !this.hasLimit) ||
        placed?.isGranted ||
        allowed === Infinity ||
        track.whereaboutsAt(fix.t) !== track.whereaboutsAt(last.t);
      if (fix.t - last.t > silence.durationMs || fix.t > silence.end + BURST_MS)
        silence = { end: fix.t, durationMs: fix.t - last.t };
      strides.push({
        ...fix,
        leg: last.leg + Number(isBroken),
        travelled: last.travelled + (isBroken ? 0 : placed ? this.distance(placed, fix) : walked),
        allowed: last.allowed + (isBroken ? 0 : allowed),
        lateMs: silence.durationMs + JITTER_MS,
      });
    }
  }

  /** Removes and gives the placement that `fix` lies nearest to, if that is a shorter way there than the walk. */
  private takeLanding(pending: Placement[], fix: Fix, walked: number): Placement | undefined {
    let landing = -1;
    let shortest = walked;
    for (let at = 0; pending[at]?.t <= fix.t; at++) {
      // A pull-back answers a position, so the first that can obey it is a later one.
      const distance = pending[at].isGranted || pending[at].t < fix.t ? this.distance(pending[at], fix) : Infinity;
      if (distance < shortest) [landing, shortest] = [at, distance];
    }
    return landing < 0 ? undefined : pending.splice(landing, 1)[0];
  }

  private allowedBetween(start: number, end: number): number {
    const overlapMs = (span: TimeRange): number => Math.min(end, span.end) - Math.max(start, span.start);
    if (this.flights.some((flight) => overlapMs(flight) >= 0)) return Infinity;
    if (!this.hasLimit) return 0;
    const speed = this.rules.lenientAt(start, end);
    const heldMs = this.holds.reduce((sum, hold) => sum + Math.max(0, overlapMs(hold)), 0);
    return speed === Infinity ? Infinity : (speed * (end - start - heldMs)) / 1000;
  }
}
