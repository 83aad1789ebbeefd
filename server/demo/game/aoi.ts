import type { AgentSession } from '@/lib/agent';
import type { FaultSet } from './fault-set';
import { HALF_HEIGHT, HALF_WIDTH, lengthOf, tileOf, worldDistance } from './geometry';

/** Something that the server syncs to those near it. */
export interface Body {
  readonly id: string;
  readonly mapId: string;
  readonly col: number;
  readonly row: number;
}

type Centre = Omit<Body, 'id'>;

/** Two passes: the tiles of a box that surely holds the circle, then the exact distance in the world. */
export function bodiesInRange<Found extends Body>(bodies: readonly Found[], centre: Centre, radius: number): Found[] {
  const { mapId, col, row } = centre;
  const reach = Math.ceil(radius / Math.min(HALF_WIDTH, HALF_HEIGHT)) + 1;
  return bodies
    .filter(
      (body) =>
        body.mapId === mapId &&
        Math.abs(tileOf(body.col) - tileOf(col)) <= reach &&
        Math.abs(tileOf(body.row) - tileOf(row)) <= reach,
    )
    .filter((body) => worldDistance(body.col - col, body.row - row) < radius);
}

/** What one player is being sent. */
export class Interest {
  private synced: readonly Body[] = [];

  constructor(
    private readonly session: AgentSession,
    private readonly faults: FaultSet,
    private readonly radius: number,
    private readonly isReported: boolean,
  ) {}

  update<Found extends Body>(bodies: readonly Found[], centre: Centre, now: number): Found[] {
    const others = bodies.filter(({ id }) => id !== this.session.id);
    let near = bodiesInRange(others, centre, this.radius);
    const bug = this.faults.get('aoi-shape');
    if (bug) {
      const right = near;
      near = others.filter(
        ({ mapId, col, row }) =>
          mapId === centre.mapId && lengthOf(col - centre.col, row - centre.row) < this.radius / HALF_WIDTH,
      );
      if (near.length !== right.length || near.some((body, index) => body !== right[index])) bug.act(now);
    }
    const enter = near.filter((body) => !this.synced.includes(body)).map(({ id }) => id);
    const exit = this.synced.filter((body) => !near.includes(body as Found)).map(({ id }) => id);
    this.synced = near;
    if (this.isReported && enter.length + exit.length > 0) {
      this.session.aoi({ enter: enter.length > 0 ? enter : undefined, exit: exit.length > 0 ? exit : undefined });
    }
    return near;
  }
}
