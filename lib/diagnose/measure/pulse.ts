/** The rhythm of what the server hears from a client: its claims, or without those the changes of its `pos`. */
import { Field } from '../../wire/rows';
import { median, quantile } from '../numbers';
import type { ClockName } from '../symptoms';
import type { Samples, Track } from './track';

export interface ClientClock {
  name: ClockName;
  field: Field;
  unitMs: number;
}

const MAX_SAMPLED_GAPS = 96;
const MIN_CLAIMS = 3;
const MAX_UNSEEN_CLAIM_GAP_MS = 5000;
/** A clock outside these rates is in other units than the contract's. */
const PLAUSIBLE_RATES = [0.4, 20];
const MAX_CLOCK_STEP_MS = 120_000;

/** Evenly spread, by a stride that no short cycle of long and short gaps can keep step with. */
function sampledIndexes(length: number): number[] {
  const count = Math.min(length - 1, MAX_SAMPLED_GAPS);
  const isAll = count === length - 1;
  const indexes: number[] = [];
  for (let place = 0; place < count; place++) {
    indexes.push(1 + (isAll ? place : Math.floor(((place * 0.6180339887) % 1) * (length - 1))));
  }
  return indexes;
}

/** Bunched arrivals pull the median down, and idle spells pull the mean up. */
function usualOf(gaps: number[]): number {
  const mean = gaps.reduce((total, gap) => total + gap, 0) / gaps.length;
  return Math.max(median(gaps), Math.min(mean, quantile(gaps, 0.9)));
}

export function usualGapMs(samples: Samples): number {
  return usualOf(sampledIndexes(samples.length).map((index) => samples.t(index) - samples.t(index - 1)));
}

/** From the `frame` of a session's own events. */
export function observedFrameMs(samples: Samples): number {
  if (!samples.has(Field.Frame)) return NaN;
  const reach = Math.max(1, Math.min(20, samples.length >> 2));
  const spans = sampledIndexes(samples.length - reach + 1).map((index) => {
    const [first, last] = [index - 1, index - 1 + reach];
    const frames = samples.get(last, Field.Frame) - samples.get(first, Field.Frame);
    return frames > 0 ? (samples.t(last) - samples.t(first)) / frames : NaN;
  });
  return median(spans);
}

export class Pulse {
  readonly samples: Samples;
  readonly isClaimed: boolean;
  readonly usualMs: number;
  /** Few ordinary gaps are longer. */
  readonly longMs: number;
  /** The client's usable clocks, its frames first. */
  readonly clocks: ClientClock[];

  constructor({ claims, positions, join }: Pick<Track, 'claims' | 'positions' | 'join'>, frameMs: number | undefined) {
    this.isClaimed = claims.length >= MIN_CLAIMS || (claims.length > 1 && positions.length < MIN_CLAIMS);
    const hasMoved = (of: Samples, index: number): boolean =>
      index === 0 || of.col(index) !== of.col(index - 1) || of.row(index) !== of.row(index - 1);
    const samples = this.isClaimed ? claims : positions.filter((index) => hasMoved(positions, index));
    const indexes = sampledIndexes(samples.length);
    const moving = indexes.filter((index) => hasMoved(samples, index));
    const gapOf = (index: number): number => samples.t(index) - samples.t(index - 1);
    this.samples = samples;
    // A position that is reported often and changes seldom is at rest, however regularly it changes.
    const isWatched = !this.isClaimed && join?.motion !== 'steps';
    const mostMs = !isWatched ? Infinity : Math.max(MAX_UNSEEN_CLAIM_GAP_MS, usualGapMs(positions) || 0);
    const usualMs = usualOf((moving.length >= MIN_CLAIMS ? moving : indexes).map(gapOf));
    this.usualMs = Math.min(usualMs, mostMs) || frameMs || 100;
    this.longMs = Math.max(this.usualMs, Math.min(quantile(indexes.map(gapOf), 0.8), mostMs) || 0);

    const clocks: ClientClock[] = [
      { name: 'clientFrame', field: Field.ClientFrame, unitMs: frameMs ?? NaN },
      { name: 'clientT', field: Field.ClientT, unitMs: 1 },
    ];
    this.clocks = clocks.filter(({ field, unitMs }) => {
      if (!this.isClaimed || !samples.has(field)) return false;
      const rate =
        usualOf(indexes.map((index) => (samples.get(index, field) - samples.get(index - 1, field)) * unitMs)) /
        this.usualMs;
      return rate >= PLAUSIBLE_RATES[0] && rate <= PLAUSIBLE_RATES[1];
    });
  }

  /** How long the client says that it took from one sample to another; NaN where it does not say. */
  clientMs(from: number, to: number): number {
    for (const { field, unitMs } of this.clocks) {
      const elapsedMs = (this.samples.get(to, field) - this.samples.get(from, field)) * unitMs;
      if (elapsedMs > -1000 && elapsedMs < MAX_CLOCK_STEP_MS) return elapsedMs;
    }
    return NaN;
  }

  /** The client's time for the step to `index`, or else the usual gap. Delay on the way changes neither. */
  turnMs(index: number): number {
    const clientMs = this.clientMs(index - 1, index);
    return clientMs >= 0 ? clientMs : this.usualMs;
  }

  /** Client time less server time. Delay only ever lowers it. */
  leadMs(index: number, { field, unitMs }: ClientClock): number {
    return this.samples.get(index, field) * unitMs - this.samples.t(index);
  }
}
