/**
 * A game may report positions in coarse units, such as tenths of a tile. A straight walk then becomes a staircase of
 * uneven steps, which is up to two fifths longer than the way that was walked.
 */
import type { Scene } from './scene';
import type { Samples } from './track';

const UNITS_TILES = [1, 1 / 2, 1 / 4, 1 / 5, 1 / 8, 1 / 10, 1 / 16, 1 / 20, 1 / 32];
const MAX_ODD_SHARE = 0.05;
const MIN_UNEVEN_SHARE = 0.1;
/** Rounding lengthens a step of more units than this by too little to matter. */
const MAX_STAIR_UNITS = 4;
const CHORD_UNITS = 5;

function isInUnits(samples: Samples, unitTiles: number): boolean {
  const isOdd = (value: number): boolean => Math.abs(value / unitTiles - Math.round(value / unitTiles)) > 1e-4;
  for (let index = 0, odd = 0; index < samples.length; index++) {
    if (isOdd(samples.col(index)) || isOdd(samples.row(index))) odd++;
    if (odd > 2 + MAX_ODD_SHARE * index) return false;
  }
  return true;
}

/** The unit that positions are rounded to, or 0. An exact walk may have round numbers too, but its steps are even. */
export function roundingUnitOf(samples: Samples): number {
  const unitTiles = UNITS_TILES.find((tiles) => isInUnits(samples, tiles));
  if (!unitTiles) return 0;
  let [moves, uneven] = [0, 0];
  for (let index = 2; index < samples.length; index++) {
    const [cols, rows] = [samples.col(index) - samples.col(index - 1), samples.row(index) - samples.row(index - 1)];
    if (cols === 0 && rows === 0) continue;
    const change = Math.max(
      Math.abs(cols - samples.col(index - 1) + samples.col(index - 2)),
      Math.abs(rows - samples.row(index - 1) + samples.row(index - 2)),
    );
    moves++;
    if (Math.round(change / unitTiles) === 1) uneven++;
  }
  return uneven > MIN_UNEVEN_SHARE * moves + 2 ? unitTiles : 0;
}

/** For each step, its share of the chord over a few stairs. A long step or a rest ends a chord. */
export function smoothedLengths(scene: Scene, unitTiles: number): Float64Array {
  const { pulse, rules } = scene;
  const { samples } = pulse;
  const unit = scene.length(unitTiles, 0);
  const lengths = new Float64Array(samples.length);
  let [from, lastMove, path, stillMs] = [0, 0, 0, 0];
  function closeChord(next: number): void {
    const chord = scene.length(samples.col(lastMove) - samples.col(from), samples.row(lastMove) - samples.row(from));
    let chordMs = 0;
    for (let index = from + 1; index <= lastMove; index++) chordMs += pulse.turnMs(index) || 1;
    for (let index = from + 1; index <= lastMove; index++)
      lengths[index] = (chord * (pulse.turnMs(index) || 1)) / chordMs;
    [from, lastMove, path] = [next, next, 0];
  }
  for (let index = 1; index < samples.length; index++) {
    const length = scene.stepLength(index);
    stillMs = length === 0 ? stillMs + pulse.turnMs(index) : 0;
    if (length > MAX_STAIR_UNITS * unit) {
      closeChord(index);
      lengths[index] = length;
    } else if (length > 0) {
      [lastMove, path] = [index, path + length];
      if (path >= CHORD_UNITS * unit) closeChord(index);
    } else if (stillMs > (2000 * unit) / rules.lenientAt(samples.t(index))) closeChord(index);
  }
  closeChord(samples.length);
  return lengths;
}
