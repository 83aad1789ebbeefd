import { lengthOf, type Place } from '../geometry';
import { noiseAt } from '../random';
import { builtOnce, GameMap } from './game-map';
import { buildTown } from './town';

const SIZE = 96;

/** The middle of the town's bridge. */
export const BRIDGE: Place = [58, 44];

function riverColAt(row: number): number {
  return 62 + 4 * Math.sin(row / 9.4) + 1.2 * Math.sin((row - 44.5) / 4.3);
}

/** Below 1 inside an oval whose edge is ragged. */
function ovalAt(col: number, row: number, [centreCol, centreRow]: Place, [cols, rows]: Place): number {
  return lengthOf((col - centreCol) / cols, (row - centreRow) / rows) + (noiseAt(col / 4, row / 4, 1) - 0.5) * 0.45;
}

function layWater(map: GameMap): void {
  map.paint((col, row) => {
    const isRiver = row < 84 && Math.abs(col - riverColAt(row)) < 2.4;
    return (isRiver || ovalAt(col, row, [72, 86], [19, 13]) < 1 || ovalAt(col, row, [12, 55], [4, 3.4]) < 1) && 'water';
  });
  map.paint((col, row, ground) => ground === 'grass' && row > 70 && map.isNear(col, row, 2, ['water']) && 'sand');
}

function layRoads(map: GameMap): void {
  map.fill('road', [0, 44], [SIZE - 1, 45]);
  map.fill('road', [36, 0], [37, SIZE - 1]);
  map.fill('road', [36, 15], [85, 16]);
  map.fill('road', [76, 15], [77, 70]);
  map.fill('road', [9, 72], [50, 73]);
  map.fill('road', [14, 18], [15, 45]);
}

function layFarms(map: GameMap): void {
  map.fill('wheat', [11, 63], [20, 70]);
  map.fill('greens', [22, 65], [27, 70]);
  map.fill('wheat', [22, 75], [33, 82]);
  map.fill('greens', [13, 75], [20, 80]);
  map.fill('wheat', [40, 75], [47, 81]);
  map.fill('wheat', [65, 47], [73, 52]);
  map.fill('greens', [66, 37], [73, 42]);
}

function layWilds(map: GameMap): void {
  map.paint((col, row, ground) => {
    if (ground !== 'grass' || map.isNear(col, row, 1, ['road', 'paving', 'wheat', 'greens', 'water'])) return false;
    const isBuiltOn = map.objects.some(
      (object) =>
        col >= object.col - 2 &&
        row >= object.row - 2 &&
        col <= object.col + object.cols + 2 &&
        row <= object.row + object.rows + 2,
    );
    if (isBuiltOn || map.isNear(col, row, 4, ['bridge'])) return false;
    if (ovalAt(col, row, [93, 10], [13, 22]) < 1 || ovalAt(col, row, [4, 88], [5, 6]) < 1) return 'rock';
    const isForest =
      ovalAt(col, row, [13, 12], [19, 17]) < 1 ||
      ovalAt(col, row, [90, 60], [10, 13]) < 1 ||
      ovalAt(col, row, [49, 6], [9, 7]) < 1 ||
      noiseAt(col / 4.5, row / 4.5, 7) > 0.76;
    return isForest && 'forest';
  });
}

/** The action realm: a market town on a river, with farms to the south and forest to the north. */
export const riverside = builtOnce(() => {
  const map = new GameMap('riverside', SIZE, SIZE);
  layWater(map);
  layRoads(map);
  layFarms(map);
  buildTown(map);
  layWilds(map);
  map.addLandmarks({
    fountain: [38, 46],
    market: [34, 47],
    'town hall': [34, 41],
    inn: [43, 44],
    'north gate': [36, 31],
    'south gate': [37, 58],
    'west gate': [23, 45],
    'east gate': [50, 44],
    'tower yard': [49, 32],
    'back lane': [24, 57],
    'east bank': [65, 45],
    crossroads: [76, 44],
    hamlet: [77, 55],
    shore: [76, 69],
    'quarry gate': [83, 16],
    'north bridge': [60, 15],
    camp: [15, 20],
    windmill: [31, 72],
    farms: [14, 73],
    pasture: [46, 72],
  });
  return map;
});
