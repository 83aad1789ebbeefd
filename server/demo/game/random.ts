/** Seeded randomness. Each part of the game forks its own, so that one more player changes nobody else's dice. */
export class Random {
  private state: number;

  constructor(private readonly seed: number | string) {
    let hash = 0x811c9dc5;
    for (const character of String(seed)) hash = Math.imul(hash ^ (character.codePointAt(0) as number), 0x01000193);
    this.state = hash | 0;
  }

  fork(name: string): Random {
    return new Random(`${this.seed}/${name}`);
  }

  /** From 0 up to 1 (SplitMix32). */
  next(): number {
    this.state = (this.state + 0x9e3779b9) | 0;
    return mix(this.state);
  }

  between(low: number, high: number): number {
    return low + (high - low) * this.next();
  }

  /** Both ends included. */
  integer(low: number, high: number): number {
    return Math.floor(this.between(low, high + 1));
  }

  chance(probability: number): boolean {
    return this.next() < probability;
  }

  /** The wait for something that happens once every `mean` on average. */
  wait(mean: number): number {
    return mean === Infinity ? Infinity : -mean * Math.log(1 - this.next());
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[Math.floor(this.next() * items.length)];
  }
}

function mix(value: number): number {
  let bits = Math.imul(value ^ (value >>> 16), 0x21f0aaad);
  bits = Math.imul(bits ^ (bits >>> 15), 0x735a2d97);
  return ((bits ^ (bits >>> 15)) >>> 0) / 2 ** 32;
}

/** A fixed number from 0 up to 1 for each whole point. */
export function hashAt(x: number, y: number, salt: number): number {
  return mix(Math.imul(x, 0x27d4eb2d) ^ Math.imul(y, 0x165667b1) ^ Math.imul(salt + 1, 0x9e3779b9));
}

/** Smooth noise from 0 to 1, with features one unit wide. It repeats every `period`, a power of two. */
export function noiseAt(x: number, y: number, salt: number, period = 1 << 16): number {
  const left = Math.floor(x);
  const top = Math.floor(y);
  const across = ease(x - left);
  const down = ease(y - top);
  const wrap = period - 1;
  const along = (row: number): number =>
    hashAt(left & wrap, row & wrap, salt) * (1 - across) + hashAt((left + 1) & wrap, row & wrap, salt) * across;
  return along(top) * (1 - down) + along(top + 1) * down;
}

function ease(share: number): number {
  return share * share * (3 - 2 * share);
}
