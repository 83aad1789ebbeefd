/**
 * Charges each step its length over the allowed speed, against the server's clock.
 *
 * Lag cannot put an honest client in debt for long. Whatever arrives early was late before, and that lateness is
 * kept as a backlog to pay with. Standing still earns nothing, and a claim that is on time can draw only one
 * ordinary stride from the backlog, so waiting does not buy speed.
 */
import type { Excuses, Step } from './excuses';
import type { Scene } from './scene';
import { distance, expectedAt, spansGap } from './track';

export const StepKind = { Unjudged: 0, Idle: 1, Charged: 2, Excused: 3, Jump: 4 } as const;

/** By the index of the pulse's sample that ends each step. */
export interface Ledger {
  kinds: Uint8Array;
  costsMs: Float64Array;
  /** The server time that the step was given: its own gap, and what it drew. */
  paidMs: Float64Array;
  /** The time that it took by the client's account. */
  turnsMs: Float64Array;
  /** From where the debt began to where it peaked. */
  debts: { first: number; last: number }[];
  jumps: { index: number; step: Step }[];
}

const MIN_SPEED = 0.01;
const MIN_DEBT_MS = 100;
const AGREED_TILES = 0.1;
const MIN_JUMP_MS = 400;
/** Between claims seconds apart, a small gain in speed adds up to a jump's length. */
const MIN_JUMP_RATIO = 1.35;
/** A debt that has not grown for this long is over. */
const DEBT_REST_MS = 6000;
const IDLE_REPAYMENT_SHARE = 0.02;
const HOLD_MS = 250;
const MIN_FIRST_STALL_MS = 1000;
/** How fast a backlog is forgotten. Without claims a pause cannot be told from lag, so there it goes sooner. */
const BACKLOG_LIFE_MS = { claimed: 60_000, unclaimed: 10_000 };

/** Whether positions are whole tiles, so that any of them may be up to one out. */
export function isWholeTiled({ pulse: { samples }, isStepping }: Scene): boolean {
  for (let index = 0; index < samples.length && !isStepping; index++) {
    if (!Number.isInteger(samples.col(index)) || !Number.isInteger(samples.row(index))) return false;
  }
  return true;
}

class Account {
  readonly ledger: Ledger;
  private backlogMs = 0;
  /** Time that any step may use until `creditUntil`: a short hold, or a stall in mid-walk. */
  private creditMs = 0;
  private creditUntil = -Infinity;
  private debtMs = 0;
  private debt = { first: 0, last: 0, peakMs: 0 };
  private wasMoving = false;
  private lastRatio = 0;
  private readonly holdTiles: number;
  private readonly quietMs: number;

  constructor(
    private readonly scene: Scene,
    private readonly excuses: Excuses,
  ) {
    const { samples, usualMs, longMs } = scene.pulse;
    const column = (): Float64Array => new Float64Array(samples.length);
    this.ledger = {
      kinds: new Uint8Array(samples.length),
      costsMs: column(),
      paidMs: column(),
      turnsMs: column(),
      debts: [],
      jumps: [],
    };
    this.holdTiles = isWholeTiled(scene) ? 1.5 : 0;
    this.quietMs = Math.max(2 * longMs, usualMs + 2 * scene.thresholds.stallMs);
    // A link may stall before the first claim.
    const unheardMs = scene.pulse.isClaimed ? samples.t(0) - (scene.track.join?.t ?? NaN) : NaN;
    if (unheardMs > usualMs + MIN_FIRST_STALL_MS && unheardMs < scene.thresholds.longestStallMs)
      this.backlogMs = unheardMs;
  }

  step(from: number, index: number): void {
    const { scene, ledger } = this;
    const { samples, isClaimed, usualMs } = scene.pulse;
    const start = samples.t(from);
    const end = samples.t(index);
    const limit = Math.max(scene.rules.lenientAt(start, end), MIN_SPEED);
    if (spansGap(scene.track.gaps, start, end) || limit === Infinity) {
      this.forgive(end, limit === Infinity ? 0 : scene.thresholds.longestStallMs);
      return;
    }
    const clientMs = scene.pulse.clientMs(from, index);
    const turnMs = clientMs >= 0 ? clientMs : usualMs;
    const length =
      from === index - 1
        ? scene.walkedLength(index)
        : scene.length(samples.col(index) - samples.col(from), samples.row(index) - samples.row(from));
    const costMs = (length * 1000) / limit;
    const holdMs = HOLD_MS + usualMs + (this.holdTiles * scene.length(1, 0) * 1000) / limit;
    const gapMs = isClaimed ? end - start : this.heldGapMs(start, end, holdMs);
    if (end > this.creditUntil) this.creditMs = 0;
    if (gapMs <= this.quietMs)
      this.backlogMs *= Math.max(0, 1 - gapMs / BACKLOG_LIFE_MS[isClaimed ? 'claimed' : 'unclaimed']);

    ledger.kinds[index] = costMs === 0 ? StepKind.Idle : StepKind.Charged;
    ledger.costsMs[index] = costMs;
    ledger.paidMs[index] = gapMs;
    ledger.turnsMs[index] = turnMs;
    const needMs = costMs / (1 + scene.thresholds.speedToleranceShare);
    if (needMs > gapMs) this.draw(from, index, needMs, limit);
    else this.save(index, gapMs - needMs, holdMs);

    const kind = ledger.kinds[index];
    // A step that comes early by the client's clock has left the queue, whether or not it needed the time.
    if (kind === StepKind.Charged && clientMs > gapMs)
      this.backlogMs = Math.max(0, this.backlogMs - Math.max(0, clientMs - Math.max(gapMs, needMs)));
    this.wasMoving = kind === StepKind.Charged && gapMs <= this.quietMs;
    this.lastRatio = kind === StepKind.Charged ? costMs / Math.max(gapMs, turnMs) : 0;
    if (this.debtMs > this.debt.peakMs) {
      this.debt.first ||= index;
      this.debt.last = index;
      this.debt.peakMs = this.debtMs;
    } else if (
      this.debt.first > 0 &&
      (this.debtMs === 0 || end - samples.t(this.debt.last) > DEBT_REST_MS + 3 * usualMs)
    ) {
      this.closeDebt();
    }
  }

  closeDebt(): void {
    const { first, last, peakMs } = this.debt;
    if (peakMs >= MIN_DEBT_MS) this.ledger.debts.push({ first, last });
    this.debt = { first: 0, last: 0, peakMs: 0 };
    this.debtMs = 0;
  }

  /** A queue may have built up unseen. */
  private forgive(t: number, creditMs: number): void {
    if (this.debt.first > 0) this.closeDebt();
    this.backlogMs = Math.max(this.backlogMs, creditMs);
    this.wasMoving = false;
    this.lastRatio = 0;
    if (t > this.creditUntil) this.creditMs = 0;
  }

  /** Without claims, a position that held may be a stall or a rest. Only a short one in mid-walk counts as a stall. */
  private heldGapMs(start: number, end: number, holdMs: number): number {
    const { track, thresholds, isStepping, rules } = this.scene;
    const gapMs = end - start;
    if (gapMs <= holdMs || (this.wasMoving && gapMs <= thresholds.longestStallMs)) return gapMs;
    if (isStepping) {
      const isMarching = track.events.some(
        (event) => event.type === 'march' && event.t <= end && (!event.ended || event.t >= end),
      );
      return isMarching || rules.spanAt(start) !== rules.spanAt(end) ? gapMs : Math.min(gapMs, holdMs + this.quietMs);
    }
    return Math.min(gapMs, end - track.positions.t(track.positions.indexBefore(end)) + holdMs);
  }

  private save(index: number, spareMs: number, holdMs: number): void {
    const { pulse, thresholds } = this.scene;
    const { costsMs, paidMs, turnsMs } = this.ledger;
    const costMs = costsMs[index];
    const gapMs = paidMs[index];
    const turnMs = turnsMs[index];
    const end = pulse.samples.t(index);
    const lateMs = Math.min(spareMs, gapMs - Math.min(turnMs, Math.max(costMs, pulse.usualMs)));
    const isSilence = gapMs > this.quietMs;
    const repayableMs = costMs === 0 ? Math.max(0, gapMs - turnMs) : spareMs;
    const repaidMs = Math.min(this.debtMs, isSilence ? Math.min(repayableMs, pulse.usualMs) : repayableMs);
    this.debtMs = Math.max(0, this.debtMs - repaidMs - (costMs === 0 ? IDLE_REPAYMENT_SHARE * gapMs : 0));
    if (lateMs > 0) this.backlogMs += Math.max(0, lateMs - repaidMs);
    else if (costMs === 0 && gapMs > turnMs / 2) this.backlogMs = Math.max(0, this.backlogMs + gapMs - turnMs);
    if (isSilence) paidMs[index] = Math.min(gapMs, costMs + repaidMs);

    if (isSilence && this.wasMoving && gapMs <= thresholds.longestStallMs) {
      this.creditMs += spareMs;
      this.creditUntil = Math.max(this.creditUntil, end + gapMs + holdMs);
    } else if (costMs === 0) {
      this.creditMs = Math.max(this.creditMs, Math.min(this.creditMs + gapMs, holdMs));
      this.creditUntil = Math.max(this.creditUntil, end + holdMs);
    }
  }

  private draw(from: number, index: number, needMs: number, limit: number): void {
    const { scene, ledger } = this;
    const { samples, isClaimed, usualMs, clocks } = scene.pulse;
    const [gapMs, turnMs] = [ledger.paidMs[index], ledger.turnsMs[index]];
    // Waiting in a queue does not make a step longer than its own frames allow.
    const isBeyondFrames = clocks[0]?.name === 'clientFrame' && turnMs > 0 && needMs > 2 * (turnMs + usualMs);
    const isQueued = !isClaimed || (gapMs < usualMs / 2 && !isBeyondFrames);
    const fromBacklogMs = Math.min(
      needMs - gapMs,
      this.backlogMs,
      isQueued ? Infinity : Math.max(0, Math.max(turnMs, usualMs) - gapMs),
    );
    const fromCreditMs = Math.min(needMs - gapMs - fromBacklogMs, this.creditMs);
    const paidMs = gapMs + fromBacklogMs + fromCreditMs;
    const shortMs = needMs - paidMs;
    // Only a step that is long by the client's own account has anything to be excused for.
    if (needMs > turnMs) {
      const reachTiles = scene.reachTiles(limit, Math.max(paidMs, turnMs)) * (1 + scene.thresholds.speedToleranceShare);
      const step = {
        from: samples.point(from),
        to: samples.point(index),
        start: samples.t(from),
        end: samples.t(index),
        reachTiles,
      };
      const kind = this.kindOfLongStep(step, index, shortMs);
      ledger.kinds[index] = kind;
      if (kind === StepKind.Jump) ledger.jumps.push({ index, step });
      // A stall may end in a teleport or a pull-back, and its queue is still to come.
      if (kind === StepKind.Excused && gapMs > this.quietMs) this.backlogMs += gapMs - Math.min(turnMs, usualMs);
      if (kind !== StepKind.Charged) return;
    }
    this.backlogMs = Math.max(0, this.backlogMs - fromBacklogMs - fromCreditMs);
    this.creditMs = Math.max(0, this.creditMs - fromCreditMs - fromBacklogMs);
    ledger.paidMs[index] = paidMs;
    if (clocks.length === 0) ledger.turnsMs[index] += fromCreditMs;
    this.debtMs += shortMs;
  }

  private kindOfLongStep(step: Step, index: number, shortMs: number): number {
    const { scene, ledger, excuses } = this;
    if (excuses.explains(step)) return StepKind.Excused;
    const ratio = ledger.costsMs[index] / Math.max(ledger.paidMs[index], ledger.turnsMs[index]);
    // Without the client's clock, a step over a lost claim looks twice as long when the claim before it came late.
    const lostMs = scene.pulse.clocks.length === 0 ? Math.min(this.backlogMs, scene.pulse.longMs) : 0;
    const lostTiles = scene.reachTiles(scene.rules.lenientAt(step.start, step.end), lostMs);
    const excessTiles =
      Math.max(distance(step.from, step.to), this.tilesFromServer(step, index)) - step.reachTiles - lostTiles;
    const neighbours = Math.max(this.lastRatio, this.nextRatio(step, index));
    const isAlone = (neighbours < 1.3 && ratio > MIN_JUMP_RATIO) || ratio > 2.5 * Math.max(1, neighbours);
    if (isAlone && excessTiles > scene.thresholds.jumpTiles + this.holdTiles / 1.5 && shortMs > MIN_JUMP_MS) {
      return excuses.isShaken(step) ? StepKind.Excused : StepKind.Jump;
    }
    const isBlink = ratio > 2 && this.debtMs < 2 * MIN_DEBT_MS && excuses.skillAt(step);
    return isBlink ? StepKind.Excused : StepKind.Charged;
  }

  /** A jump backwards hides in a long step, but not from a server that agreed until then, and walked on by itself. */
  private tilesFromServer({ from, to, reachTiles }: Step, index: number): number {
    const { samples } = this.scene.pulse;
    const [before, after] = [expectedAt(samples, index - 1), expectedAt(samples, index)];
    const isWalked = before && after && distance(before, from) < AGREED_TILES && distance(before, after) <= reachTiles;
    return isWalked ? distance(to, after) : 0;
  }

  /** How fast the following step goes on in the same direction, over the limit. */
  private nextRatio({ from, to, end }: Step, index: number): number {
    const { scene } = this;
    const { samples } = scene.pulse;
    if (index + 1 >= samples.length) return 0;
    const next = samples.point(index + 1);
    if ((next.col - to.col) * (to.col - from.col) + (next.row - to.row) * (to.row - from.row) <= 0) return 0;
    const timeMs = Math.max(samples.t(index + 1) - end, scene.pulse.turnMs(index + 1));
    return (scene.stepLength(index + 1) * 1000) / timeMs / Math.max(scene.rules.lenientAt(end), MIN_SPEED);
  }
}

/** `isCounted` leaves out samples that are findings of their own, such as those off the map. */
export function chargeSteps(scene: Scene, excuses: Excuses, isCounted: (index: number) => boolean): Ledger {
  const { pulse } = scene;
  const account = new Account(scene, excuses);
  for (let index = 0, from = -1; index < pulse.samples.length; index++) {
    // A claim that was overtaken on its way would look like a step back and a long one forward.
    if (!isCounted(index) || (from >= 0 && pulse.clientMs(from, index) < 0 && index - from < 4)) continue;
    if (from >= 0) account.step(from, index);
    from = index;
  }
  account.closeDebt();
  return account.ledger;
}
