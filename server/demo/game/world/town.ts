import type { Place } from '../geometry';
import { hashAt } from '../random';
import type { GameMap } from './game-map';

function layStreets(map: GameMap): void {
  for (const at of [0, 13, 26]) {
    map.fill('paving', [23, 31 + at], [50, 32 + at]);
    map.fill('paving', [23 + at, 31], [24 + at, 58]);
  }
  map.fill('paving', [32, 40], [41, 49]);
}

function placeLandmarks(map: GameMap): void {
  map.place('fountain', [36, 44], [2, 2]);
  map.place('hall', [31, 37], [4, 3]);
  map.place('inn', [43, 42], [3, 2]);
  map.place('tower', [39, 37], [2, 2], { level: 2, isLive: true });
  map.place('tower', [52, 41], [2, 2], { level: 1, isLive: true });
  map.place('tower', [20, 41], [2, 2], { level: 0, isLive: true });
  map.place('stall', [32, 46], [1, 1], { direction: 3 });
  map.place('stall', [32, 48], [1, 1], { direction: 3 });
  map.place('stall', [39, 40], [1, 1]);
  map.place('stall', [41, 48], [1, 1], { direction: 1 });
  map.place('stall', [39, 49], [1, 1], { direction: 2 });
  map.place('stall', [32, 42], [1, 1], { direction: 3 });
  map.place('well', [29, 51], [1, 1]);
  map.place('garden', [43, 51], [3, 3], { fence: true });
  map.place('windmill', [30, 68], [2, 2]);
  map.place('barn', [39, 68], [3, 2]);
  map.place('pasture', [43, 65], [6, 5], { fence: true });
  map.place('campfire', [17, 20], [1, 1]);
  map.place('tent', [17, 17], [2, 2]);
  map.place('tent', [11, 19], [2, 2], { direction: 3 });
  // The artists have not drawn these yet.
  map.place('depot', [80, 18], [3, 2]);
  map.place('crate', [79, 13], [1, 1]);
  map.place('crate', [81, 13], [1, 1], { isLive: true });
  const lamps: Place[] = [
    [35, 34],
    [38, 54],
    [27, 43],
    [47, 46],
    [54, 46],
    [63, 43],
  ];
  for (const place of lamps) map.place('lamp', place, [1, 1]);
}

/** Whether a house fits on grass, with a tile between it and any other object. */
function hasRoom(map: GameMap, [col, row]: Place, [cols, rows]: Place): boolean {
  for (let down = 0; down < rows; down++) {
    for (let across = 0; across < cols; across++) if (map.groundAt(col + across, row + down) !== 'grass') return false;
  }
  return map.objects.every(
    (other) =>
      col > other.col + other.cols || other.col > col + cols || row > other.row + other.rows || other.row > row + rows,
  );
}

/** Lines one side of a street with houses that face it. `edge` is the line of tiles that their fronts stand on. */
function lineStreet(map: GameMap, direction: number, edge: number, from: number, to: number): void {
  for (let along = from; along <= to; along++) {
    const roll = hashAt(along, edge, direction);
    if (roll < 0.22) continue;
    const [kind, length] = roll > 0.76 ? ['manor', 3] : [roll > 0.48 ? 'house' : 'cottage', 2];
    const back = direction === 0 || direction === 3 ? edge - 1 : edge;
    const place: Place = direction % 2 === 0 ? [along, back] : [back, along];
    const size: Place = direction % 2 === 0 ? [length, 2] : [2, length];
    if (hasRoom(map, place, size)) map.place(kind, place, size, { direction });
  }
}

/** Single trees, in the yards and on the commons, clear of the streets. */
function plantTrees(map: GameMap): void {
  map.paint((col, row) => {
    const isInTown = col > 18 && col < 56 && row > 26 && row < 63;
    if (hashAt(col, row, 11) > (isInTown ? 0.17 : 0.012) || !hasRoom(map, [col, row], [1, 1])) return false;
    return !map.isNear(col, row, 1, ['road', 'paving', 'bridge', 'water', 'forest', 'wheat', 'greens']) && 'forest';
  });
}

export function buildTown(map: GameMap): void {
  layStreets(map);
  placeLandmarks(map);
  lineStreet(map, 0, 43, 25, 47);
  lineStreet(map, 0, 30, 24, 49);
  lineStreet(map, 3, 22, 32, 56);
  lineStreet(map, 3, 35, 52, 55);
  lineStreet(map, 3, 48, 33, 55);
  lineStreet(map, 0, 56, 25, 47);
  lineStreet(map, 2, 47, 25, 30);
  lineStreet(map, 1, 25, 33, 41);
  lineStreet(map, 2, 33, 40, 46);
  lineStreet(map, 1, 79, 48, 58);
  lineStreet(map, 3, 75, 55, 63);
  lineStreet(map, 0, 43, 16, 19);
  lineStreet(map, 3, 35, 23, 27);
  lineStreet(map, 3, 35, 60, 64);
  plantTrees(map);
}
