import { lengthOf } from '../geometry';
import { noiseAt } from '../random';
import { builtOnce, GameMap } from './game-map';

const SIZE = 32;

/** A small second map of the action realm, which players reach by a map change. */
export const quarry = builtOnce(() => {
  const map = new GameMap('quarry', SIZE, SIZE);
  map.paint((col, row) => {
    const fromCentre = lengthOf(col - 15.5, row - 15.5) + (noiseAt(col / 3, row / 3, 3) - 0.5) * 4;
    if (lengthOf(col - 19, row - 19.5) < 2.7) return 'water';
    if (fromCentre < 11.5) return 'sand';
    return fromCentre < 15 ? 'rock' : noiseAt(col / 2, row / 2, 4) > 0.45 && 'forest';
  });
  map.fill('road', [13, 8], [14, SIZE - 1]);
  map.fill('road', [8, 13], [23, 14]);
  map.place('tent', [16, 9], [2, 2]);
  map.place('campfire', [10, 17], [1, 1]);
  map.place('crate', [11, 11], [1, 1]);
  map.addLandmarks({ entrance: [13, 27], 'north face': [14, 8], 'west face': [8, 14], 'east face': [23, 13] });
  return map;
});
