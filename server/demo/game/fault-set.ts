import type { FaultKind, PlannedFault } from './faults';
import { type FaultTruth, noteActed } from './truth';

/** One fault at work on one session or server. */
export class FaultRun {
  readonly magnitude: number;
  readonly variant: string | undefined;
  readonly truth: FaultTruth;
  hasStarted = false;
  private nextStrikeAt: number;

  constructor(readonly plan: PlannedFault) {
    this.magnitude = plan.magnitude;
    this.variant = plan.variant;
    this.nextStrikeAt = plan.start;
    this.truth = { kind: plan.kind, injected: plan, acted: [] };
  }

  /** True once at the start, and then once every `everyMs`. */
  strikes(now: number): boolean {
    if (now < this.nextStrikeAt) return false;
    this.nextStrikeAt = now + this.plan.everyMs;
    return true;
  }

  act(start: number, end = start): void {
    noteActed(this.truth, start, end);
  }
}

export type FaultTarget = Pick<PlannedFault, 'player' | 'server' | 'build' | 'clientBuild'>;

const TARGET_FIELDS = ['player', 'server', 'build', 'clientBuild'] as const;

/** The faults of one session or server, and which of them hold now. */
export class FaultSet {
  isAnyActive = false;
  /** Whether one that holds was aimed at this player by name. */
  isAnyPersonal = false;
  private readonly runs: FaultRun[] = [];
  private readonly active = new Map<FaultKind, FaultRun>();
  private nextChangeAt = Infinity;

  constructor(
    private readonly target: FaultTarget,
    readonly truths: FaultTruth[] = [],
  ) {}

  /** Takes the fault if it is meant for this target and not yet over. */
  offer(plan: PlannedFault, now: number): void {
    if (plan.end < now) return;
    if (TARGET_FIELDS.some((field) => plan[field] !== undefined && plan[field] !== this.target[field])) return;
    const run = new FaultRun(plan);
    this.runs.push(run);
    this.truths.push(run.truth);
    this.nextChangeAt = Math.min(this.nextChangeAt, plan.start);
  }

  update(now: number): void {
    if (now < this.nextChangeAt) return;
    this.active.clear();
    this.nextChangeAt = Infinity;
    for (const run of this.runs) {
      const { kind, start, end } = run.plan;
      if (now < start) {
        this.nextChangeAt = Math.min(this.nextChangeAt, start);
      } else if (now < end || !run.hasStarted) {
        // One shorter than a frame still gets its turn.
        run.hasStarted = true;
        this.active.set(kind, run);
        this.nextChangeAt = Math.min(this.nextChangeAt, end);
      }
    }
    this.isAnyActive = this.active.size > 0;
    this.isAnyPersonal = [...this.active.values()].some(({ plan }) => plan.player !== undefined);
  }

  get(kind: FaultKind): FaultRun | undefined {
    return this.isAnyActive ? this.active.get(kind) : undefined;
  }

  /** The fault, if it holds and is due to strike again. */
  striking(kind: FaultKind, now: number): FaultRun | undefined {
    const run = this.get(kind);
    return run?.strikes(now) ? run : undefined;
  }

  hasAnyActedSince(time: number): boolean {
    return this.truths.some(({ acted }) => (acted.at(-1)?.end ?? -Infinity) >= time);
  }

  /** Notes something that happened to this target, whether it was injected or came about by itself. */
  note(kind: FaultKind, start: number, end: number, plan?: PlannedFault): void {
    let truth = this.truths.find((known) => known.kind === kind && known.injected === plan);
    if (!truth) {
      truth = { kind, injected: plan, acted: [] };
      this.truths.push(truth);
    }
    noteActed(truth, start, end);
  }
}
