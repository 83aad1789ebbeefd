export const WALL_COL = 120;

/** What the server reads when a client with a coordinate bug writes a position, on 40 by 20 tiles and 240 columns. */
const MISREADINGS = {
  'swapped-axes': ([col, row]) => [row, col],
  'swapped-world-axes': ([col, row]) => [(col + row) / 4 + (col - row), col - row - (col + row) / 4],
  'anchor-offset': ([col, row]) => [col + 0.5, row + 0.5],
  rounding: ([col, row]) => [Math.floor(col), Math.floor(row)],
  'index-width': ([col, row]) => {
    const index = 256 * Math.round(row) + Math.round(col);
    return [(index % 240) + col - Math.round(col), Math.floor(index / 240) + row - Math.round(row)];
  },
};

/** The arena's player: walks, rests and turns at random, and keeps off the wall unless it cheats. */
export class ArenaClient {
  position;
  private heading = [0, 0];
  private turnAt = 0;
  private frame = 0;
  private frameOrigin = 0;
  private clockMs = 0;
  private owedFrames = 0;
  private claimedAt = 0;
  private speed;
  private rootedUntil = 0;
  private strikeAt = 0;
  private moves = [];
  private acks = [];
  private corrections = 0;
  /** How far it has moved in all, to replay what a correction takes back. */
  private walked = [0, 0];

  constructor(private readonly parts) {
    this.position = [95 + 20 * parts.random(), 30 + 30 * parts.random()];
    this.speed = parts.game.speed;
  }

  run(now) {
    const { down, faultAt, frameMs } = this.parts;
    this.owedFrames += (faultAt('clock-hack', now) ?? faultAt('clock-drift', now))?.magnitude ?? 1;
    if (faultAt('client-stall', now)) return;
    for (const message of down.arrivals(now)) this.hear(message, now);
    for (; this.owedFrames >= 1; this.owedFrames--) {
      this.clockMs += frameMs;
      this.frame++;
      this.step(now);
    }
    if (this.clockMs - this.claimedAt >= this.parts.game.claimMs - 1) this.claim(now);
  }

  private hear(message, now) {
    if (message.type === 'correction') {
      this.corrections++;
      this.position = message.to.map(
        (value, axis) => value + (message.walked ? this.walked[axis] - message.walked[axis] : 0),
      );
      return;
    }
    this.acks.push(message.id);
    if (message.kind === 'speed') this.speed = message.speed;
    if (message.kind === 'root') this.rootedUntil = now + message.durationMs;
    if (message.to) this.position = [...message.to];
    if (message.kind === 'map' && this.parts.faultAt('frame-reset', now)) this.frameOrigin = this.frame;
  }

  private step(now) {
    const { faultAt, random, frameMs, game } = this.parts;
    if (now >= this.turnAt) {
      const angle = faultAt('wall-hack', now) ? (this.position[0] < WALL_COL ? 0 : Math.PI) : 2 * Math.PI * random();
      const rests = random() < 0.2 && !(game.fault && now > game.fault.start - 4000 && now < game.fault.end);
      this.heading = rests ? [0, 0] : [Math.cos(angle), Math.sin(angle)];
      this.turnAt = now + 500 + 3000 * random();
    }
    const [col, row] = this.position;
    const mayPass = faultAt('wall-hack', now) || col > WALL_COL;
    if ((col < 70 && this.heading[0] < 0) || (col > (mayPass ? 200 : WALL_COL - 3) && this.heading[0] > 0))
      this.heading[0] *= -1;
    if (!faultAt('wall-hack', now) && col > WALL_COL && col < WALL_COL + 4) this.heading[0] = Math.abs(this.heading[0]);
    if ((row < 20 && this.heading[1] < 0) || (row > 62 && this.heading[1] > 0)) this.heading[1] *= -1;

    const isRooted = now < this.rootedUntil && !faultAt('root-ignored', now);
    const isSlowed = this.speed < game.speed;
    const fault =
      faultAt('speed-hack', now) ?? faultAt('limit-too-low', now) ?? (isSlowed && faultAt('speed-mismatch', now));
    let tiles = isRooted ? 0 : (this.speed * (fault ? fault.magnitude : 1) * frameMs) / 1000;
    if (now >= this.strikeAt && (faultAt('frame-offset', now) || faultAt('teleport-hack', now))) {
      tiles += faultAt('teleport-hack', now)?.magnitude ?? tiles;
      this.strikeAt = now + 4000;
    }
    const rounded = (part) => (faultAt('precision-drift', now) ? Math.trunc(part * 64) / 64 : part);
    this.moves.push(isRooted ? [0, 0] : this.heading.map(rounded));
    for (const axis of [0, 1]) {
      this.position[axis] += this.heading[axis] * tiles;
      this.walked[axis] += this.heading[axis] * tiles;
    }
  }

  private claim(now) {
    const { up, faultAt, random, game } = this.parts;
    this.claimedAt = this.clockMs;
    if (random() < game.lossShare) return;
    const bug = Object.keys(MISREADINGS).find((kind) => faultAt(kind, now));
    const { moves, acks, corrections } = this;
    const position = bug ? MISREADINGS[bug](this.position) : [...this.position];
    const clocks = { frame: this.frame - this.frameOrigin, clockMs: Math.round(this.clockMs) + 500_000 };
    up.send({ position, moves, acks, corrections, walked: [...this.walked], ...clocks }, now);
    this.moves = [];
    this.acks = [];
  }
}
