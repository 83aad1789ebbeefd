import type { Agent } from '@/lib/agent';
import type { GameMap, MapObject } from './world/game-map';

const WORK_INTERVAL_MS = 45_000;
const TOP_LEVEL = 4;

/** Put up in the square while the towers rise, and taken down now and then. */
export const FESTIVAL_BANNER = { id: 'festival-banner', kind: 'banner', col: 41, row: 47, blocks: false };

/** Reports the objects that a server places itself, and raises its towers a storey at a time. */
export class Builders {
  private readonly objects: MapObject[];
  private nextWorkAt: number;
  private workCount = 0;

  constructor(
    private readonly map: GameMap,
    private readonly agent: Agent,
    private readonly server: string,
    now: number,
  ) {
    this.objects = map.objects.filter((object) => object.isLive).map((object) => ({ ...object }));
    this.nextWorkAt = now + WORK_INTERVAL_MS;
    for (const object of this.objects) this.report(object);
  }

  update(now: number): void {
    if (now < this.nextWorkAt) return;
    this.nextWorkAt = now + WORK_INTERVAL_MS;
    const towers = this.objects.filter((object) => object.level !== undefined);
    const tower = towers[this.workCount++ % towers.length];
    if (!tower) return;
    // A finished tower is besieged and begun again, so that a long game still has something to show.
    tower.level = ((tower.level ?? 0) + 1) % (TOP_LEVEL + 1);
    this.report(tower);
    const where = { map: this.map.id, server: this.server };
    this.agent.object({ ...where, ...FESTIVAL_BANNER, removed: this.workCount % 4 === 0 || undefined });
  }

  private report({ id, kind, col, row, cols, rows, direction, level, blocks }: MapObject): void {
    const place = level === undefined ? { col, row } : { index: this.map.indexOf(col, row) };
    this.agent.object({
      map: this.map.id,
      server: this.server,
      id,
      kind,
      ...place,
      cols,
      rows,
      direction,
      level,
      blocks,
    });
  }
}
