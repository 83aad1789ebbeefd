import { lengthOf, type Place } from '../geometry';
import { noiseAt } from '../random';
import { builtOnce, GameMap } from './game-map';

const SIZE = 80;

const KEEPS: Record<string, Place> = {
  Highmoor: [40, 38],
  Ashford: [16, 14],
  Northwatch: [40, 14],
  Eastmere: [66, 22],
  Saltby: [64, 58],
  Southwold: [40, 66],
  Westfall: [14, 38],
};

const ROADS = [
  ['Ashford', 'Northwatch'],
  ['Northwatch', 'Highmoor'],
  ['Highmoor', 'Eastmere'],
  ['Highmoor', 'Southwold'],
  ['Southwold', 'Saltby'],
  ['Westfall', 'Highmoor'],
];

/** The strategy realm: seven keeps among woods, hills and lakes, each ground with its own cost. */
export const marches = builtOnce(() => {
  const map = new GameMap('marches', SIZE, SIZE);
  map.paint((col, row) => {
    const toKeep = Math.min(...Object.values(KEEPS).map((keep) => lengthOf(col - keep[0], row - keep[1])));
    const wild = 0.75 * noiseAt(col / 11, row / 11, 21) + 0.25 * noiseAt(col / 4, row / 4, 22);
    // The land levels out towards each keep.
    const height = 0.5 + (wild - 0.5) * Math.min(1, Math.max(0, toKeep - 4) / 7);
    if (height < 0.27) return 'water';
    if (height < 0.31) return 'sand';
    if (height > 0.75) return 'rock';
    if (height > 0.65) return 'hills';
    return toKeep > 7 && noiseAt(col / 5, row / 5, 23) > 0.64 && 'woods';
  });
  for (const [col, row] of Object.values(KEEPS)) map.fill('wheat', [col + 2, row + 2], [col + 5, row + 4]);
  for (const [from, to] of ROADS.map((names) => names.map((name) => KEEPS[name]))) {
    map.fill('road', [Math.min(from[0], to[0]), from[1]], [Math.max(from[0], to[0]), from[1]]);
    map.fill('road', [to[0], Math.min(from[1], to[1])], [to[0], Math.max(from[1], to[1])]);
  }
  for (const [col, row] of Object.values(KEEPS)) {
    map.fill('paving', [col - 1, row - 1], [col + 1, row + 1]);
    map.place('keep', [col - 5, row - 4], [3, 3]);
    map.place('cottage', [col + 3, row - 3], [2, 2]);
    map.place('house', [col - 5, row + 2], [2, 2], { direction: 3 });
  }
  map.addLandmarks(KEEPS);
  return map;
});
