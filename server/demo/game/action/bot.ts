import { lengthOf, ONE, type Place, tileOfFixed } from '../geometry';
import type { Random } from '../random';
import type { GameMap, Landmark } from '../world/game-map';
import { isReachable, signpostsTo } from '../world/pathfinding';
import type { Mover } from './mover';

/** The person at the keyboard: walks from landmark to landmark, by road where there is one, and lingers. */
export class Bot {
  private map: GameMap;
  private goal: Landmark | undefined;
  private waypoint: Place | undefined;
  private giveUpFrame = 0;
  private restUntilFrame = 0;
  private strollsLeft = 0;
  private legCount = 0;
  private needsAim = false;
  private readonly route: Landmark[];

  constructor(
    private readonly mover: Mover,
    private readonly random: Random,
    route: readonly string[] = [],
  ) {
    this.map = mover.map;
    this.route = route.map((name) => mover.map.landmark(name));
  }

  /** The player was moved by something else, and looks again where to go. */
  reorient(): void {
    this.needsAim = true;
  }

  /** Sets the mover's heading for the next frame. A restless player never lingers. */
  steer(isRestless: boolean, ignoresWalls: boolean): void {
    const { mover } = this;
    if (mover.frame < mover.pushedUntil) return;
    if (mover.map !== this.map) {
      this.map = mover.map;
      this.goal = this.waypoint = undefined;
      this.strollsLeft = 0;
    }
    if (this.waypoint && this.needsAim) {
      const isInSight = this.mover.distanceTo(this.waypoint[0] * ONE, this.waypoint[1] * ONE) < 10 * ONE;
      if (isInSight && (ignoresWalls || this.map.isClear(this.here(), this.waypoint))) this.aimAt(this.waypoint);
      else this.waypoint = undefined;
    }
    this.needsAim = false;
    if (this.waypoint && mover.frame < this.giveUpFrame && !this.hasReached(this.waypoint)) return;
    if (mover.frame < this.restUntilFrame && !isRestless) return;
    const hasJustStopped = this.waypoint !== undefined;
    this.waypoint = undefined;
    if (!this.goal && hasJustStopped && !isRestless) {
      this.restUntilFrame = mover.frame + (0.6 + this.random.wait(2.5)) * mover.tickRate;
      mover.head(0, 0);
      return;
    }
    this.aimAt((ignoresWalls && this.placeBeyondWall()) || this.nextWaypoint(isRestless));
  }

  /** A reachable place about `tiles` away. */
  placeAway(tiles: number, accepts: (place: Place) => boolean = () => true): Place | undefined {
    const [col, row] = this.here();
    for (let attempt = 0; attempt < 24; attempt++) {
      const angle = this.random.between(0, 2 * Math.PI);
      const place: Place = [col + tiles * Math.cos(angle), row + tiles * Math.sin(angle)];
      if (isReachable(this.map, Math.round(place[0]), Math.round(place[1])) && accepts(place)) return place;
    }
    return undefined;
  }

  private here(): Place {
    return [this.mover.col / ONE, this.mover.row / ONE];
  }

  private hasReached([col, row]: Place): boolean {
    const { mover } = this;
    const ahead = (col * ONE - mover.col) * mover.headingCol + (row * ONE - mover.row) * mover.headingRow;
    return ahead / ONE < (0.5 * mover.speed) / mover.tickRate;
  }

  private aimAt(waypoint: Place): void {
    const { mover } = this;
    const cols = waypoint[0] * ONE - mover.col;
    const rows = waypoint[1] * ONE - mover.row;
    const distance = lengthOf(cols, rows) || 1;
    mover.head(((cols * ONE) / distance) | 0, ((rows * ONE) / distance) | 0);
    this.waypoint = waypoint;
    this.giveUpFrame = mover.frame + (distance / mover.speed + 0.5) * mover.tickRate;
  }

  private placeBeyondWall(): Place | undefined {
    const here = this.here();
    return this.placeAway(this.random.between(6, 10), (place) => !this.map.isClear(here, place, -0.3));
  }

  private nextWaypoint(isRestless: boolean): Place {
    const here = this.here();
    if (!this.goal && !isRestless && this.strollsLeft-- > 0) {
      const stroll = this.placeAway(this.random.between(1.5, 4), (place) => this.map.isClear(here, place));
      if (stroll) return stroll;
    }
    this.goal ??= this.chooseGoal();
    const signposts = signpostsTo(this.map, this.goal);
    const start = this.map.indexOf(tileOfFixed(this.mover.col), tileOfFixed(this.mover.row));
    const ahead: number[] = [];
    const sight = this.random.integer(3, 7);
    for (let index = signposts[start]; index >= 0 && ahead.length < sight; index = signposts[index]) ahead.push(index);
    if (ahead.length < sight) {
      this.goal = undefined;
      this.strollsLeft = this.random.integer(0, 2);
    }
    for (const index of ahead.toReversed()) {
      const [col, row] = this.map.placeOf(index);
      const place: Place = [col + this.random.between(-0.33, 0.33), row + this.random.between(-0.33, 0.33)];
      if (this.map.isClear(here, place)) return place;
    }
    if (ahead.length > 0) return this.map.placeOf(ahead[0]);
    // On the landmark itself, or inside a wall.
    return this.placeAway(1.5) ?? this.placeAway(4) ?? this.map.landmarks[0].place;
  }

  private chooseGoal(): Landmark {
    const { landmarks } = this.map;
    if (landmarks.includes(this.route[0])) return this.route[this.legCount++ % this.route.length];
    // The first landmarks of a map are its busiest.
    return landmarks[Math.floor(this.random.next() ** 1.5 * landmarks.length)];
  }
}
