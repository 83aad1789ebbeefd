import { type Rollup, tallyOf } from './rollup-codec';
import { bump, correctionsOfTally, isCorrectionSlot, Slot, type Tally } from './tally';

interface Part {
  has(slot: number): boolean;
  /** A count that more events can only raise. */
  sizeOf(tally: Tally | undefined): number;
}

const CORRECTIONS: Part = { has: isCorrectionSlot, sizeOf: correctionsOfTally };
const PLAY_TIME: Part = { has: (slot) => slot <= Slot.Present, sizeOf: (tally) => tally?.get(Slot.Present) ?? 0 };
const FRAMES: Part = {
  has: (slot) => slot >= Slot.Frames,
  sizeOf: (tally) => [...(tally ?? [])].reduce((sum, [slot, count]) => sum + (slot >= Slot.Frames ? count : 0), 0),
};

function hasShrunk(part: Part, stored: Rollup, counted: Rollup): boolean {
  const totalOf = (rollup: Rollup): number => [...rollup.values()].reduce((sum, tally) => sum + part.sizeOf(tally), 0);
  return totalOf(counted) < totalOf(stored);
}

export function hasLostCorrections(stored: Rollup, counted: Rollup): boolean {
  return hasShrunk(CORRECTIONS, stored, counted);
}

/**
 * A minute's new rollup: what was counted again replaces what was stored, and new RTT samples join the old.
 * A count falls only when retention or an erasure has taken sessions. Rollups outlive those, so each cohort
 * then keeps whichever version knows more.
 */
export function reviseRollup(stored: Rollup, counted: Rollup, newRtts: Rollup): Rollup {
  const revised: Rollup = new Map();
  const copy = (cohort: number, tally: Tally | undefined, has: Part['has']): void => {
    for (const [slot, value] of tally ?? []) if (has(slot)) bump(tallyOf(revised, cohort), slot, value);
  };
  for (const part of [CORRECTIONS, PLAY_TIME, FRAMES]) {
    const keepsLarger = hasShrunk(part, stored, counted);
    for (const cohort of new Set([...stored.keys(), ...counted.keys()])) {
      const [old, fresh] = [stored.get(cohort), counted.get(cohort)];
      copy(cohort, keepsLarger && part.sizeOf(old) > part.sizeOf(fresh) ? old : fresh, part.has);
    }
  }
  for (const [cohort, tally] of [...stored, ...newRtts])
    copy(cohort, tally, (slot) => slot >= Slot.Rtts && slot < Slot.Frames);
  return revised;
}
