/**
 * Most players exceed the speed of their `join`, so the limit is wrong and not the players.
 *
 * It takes several different players, and a majority of those who moved, so that one person's many sessions or a
 * small group on a busy server cannot excuse themselves.
 */
import type { Judgement } from '../judge/judgement';

export function limitTooLow(what: string, who: string): Partial<Judgement> {
  return {
    cause: 'limit-too-low',
    origin: undefined,
    summary: `${what} So do most players ${who}, which makes the limit wrong.`,
  };
}

/** The same argument for a rule other than the `join`'s speed. */
export function sharedFault(what: string, who: string, origin: string): Partial<Judgement> {
  return {
    cause: 'speed-mismatch',
    origin,
    summary: `${what} So do most players ${who}, which makes it the game's fault.`,
  };
}
