import { lengthOf, type Place, tileOf } from '../geometry';

/** What a step onto each ground costs an army, and how much a walker dislikes it. Without a cost it is a wall. */
export const GROUND_COSTS = {
  grass: 2,
  road: 1,
  paving: 1,
  bridge: 1,
  sand: 3,
  wheat: 4,
  greens: 4,
  woods: 4,
  hills: 5,
  forest: undefined,
  rock: undefined,
  water: undefined,
} as const;

export type Ground = keyof typeof GROUND_COSTS;

export interface MapObject {
  id: string;
  kind: string;
  col: number;
  row: number;
  cols: number;
  rows: number;
  /** Where its front faces: 0 to larger rows, 1 to smaller cols, 2 to smaller rows, 3 to larger cols. */
  direction: number;
  blocks: boolean;
  level?: number;
  fence?: boolean;
  /** The server places it with an `object` event; the others are in the designers' table. */
  isLive?: boolean;
}

export interface Landmark {
  name: string;
  place: Place;
}

export class GameMap {
  readonly ground: Ground[];
  readonly objects: MapObject[] = [];
  readonly landmarks: Landmark[] = [];
  /** By index. 0 is a wall, of the ground or of an object. */
  readonly costs: Uint8Array;

  constructor(
    readonly id: string,
    readonly cols: number,
    readonly rows: number,
  ) {
    this.ground = new Array<Ground>(cols * rows).fill('grass');
    this.costs = new Uint8Array(cols * rows).fill(GROUND_COSTS.grass);
  }

  contains(col: number, row: number): boolean {
    return col >= 0 && row >= 0 && col < this.cols && row < this.rows;
  }

  indexOf(col: number, row: number): number {
    return row * this.cols + col;
  }

  placeOf(index: number): Place {
    return [index % this.cols, Math.floor(index / this.cols)];
  }

  /** Beyond the edge, the nearest tile's. */
  groundAt(col: number, row: number): Ground {
    const clamp = (value: number, size: number): number => Math.max(0, Math.min(size - 1, value));
    return this.ground[this.indexOf(clamp(col, this.cols), clamp(row, this.rows))];
  }

  isBlocked(col: number, row: number): boolean {
    return !this.contains(col, row) || this.costs[row * this.cols + col] === 0;
  }

  /** Whether a straight walk stays `margin` tiles clear of every wall. */
  isClear(from: Place, to: Place, margin = 0.15): boolean {
    const samples = Math.ceil(lengthOf(to[0] - from[0], to[1] - from[1]) * 4);
    for (let sample = 1; sample <= samples; sample++) {
      const col = from[0] + ((to[0] - from[0]) * sample) / samples;
      const row = from[1] + ((to[1] - from[1]) * sample) / samples;
      const left = tileOf(col - margin);
      const right = tileOf(col + margin);
      const top = tileOf(row - margin);
      const bottom = tileOf(row + margin);
      if (this.isBlocked(left, top) || this.isBlocked(right, bottom)) return false;
      if (this.isBlocked(left, bottom) || this.isBlocked(right, top)) return false;
    }
    return true;
  }

  landmark(name: string): Landmark {
    const found = this.landmarks.find((landmark) => landmark.name === name);
    if (found) return found;
    throw new Error(`${this.id} has no landmark "${name}"; it has ${this.landmarks.map((one) => one.name).join(', ')}`);
  }

  /** Gives each tile the ground that `choose` returns for it, if any. */
  paint(choose: (col: number, row: number, ground: Ground) => Ground | false | undefined): void {
    for (let index = 0; index < this.ground.length; index++) {
      const ground = choose(index % this.cols, Math.floor(index / this.cols), this.ground[index]);
      if (ground) this.setGround(index, ground);
    }
  }

  /** Corners included. A way over water is a bridge. */
  fill(ground: Ground, [left, top]: Place, [right, bottom]: Place): void {
    const isWay = ground === 'road' || ground === 'paving';
    for (let row = top; row <= bottom; row++) {
      for (let col = left; col <= right; col++) {
        const isWet = this.groundAt(col, row) === 'water' || this.groundAt(col, row) === 'bridge';
        if (isWay || !isWet) this.setGround(this.indexOf(col, row), isWet ? 'bridge' : ground);
      }
    }
  }

  isNear(col: number, row: number, reach: number, grounds: readonly Ground[]): boolean {
    for (let down = -reach; down <= reach; down++) {
      for (let across = -reach; across <= reach; across++) {
        if (grounds.includes(this.groundAt(col + across, row + down))) return true;
      }
    }
    return false;
  }

  place(kind: string, [col, row]: Place, [cols, rows]: Place, details: Partial<MapObject> = {}): void {
    const id = `${kind}-${this.objects.filter((object) => object.kind === kind).length + 1}`;
    const object = { id, kind, col, row, cols, rows, direction: 0, blocks: true, ...details };
    this.objects.push(object);
    if (!object.blocks) return;
    for (let down = 0; down < rows; down++) {
      this.costs.fill(0, this.indexOf(col, row + down), this.indexOf(col + cols, row + down));
    }
  }

  addLandmarks(places: Record<string, Place>): void {
    for (const [name, place] of Object.entries(places)) this.landmarks.push({ name, place });
  }

  private setGround(index: number, ground: Ground): void {
    this.ground[index] = ground;
    this.costs[index] = GROUND_COSTS[ground] ?? 0;
  }
}

/** Maps never change, so each is built once, when it is first wanted. */
export function builtOnce(build: () => GameMap): () => GameMap {
  let map: GameMap | undefined;
  return () => {
    map ??= build();
    return map;
  };
}
