import { Channel, type LocalStore, type ShippedTable } from '../fleet';
import type { Cluster } from './cluster';
import { number } from './row-binary';
import { sql } from './sql';
import { TABLES } from './tables';

const LAST_CHANGES = 'last changes';

/** Moves a node's outbox into ClickHouse. An entry leaves only when every insert of its shipment is acknowledged. */
export class Shipper {
  constructor(
    private readonly own: LocalStore,
    private readonly cluster: Cluster,
    private readonly node: number,
    private readonly now: () => number,
  ) {}

  /** Ships the oldest changes, and gives whether more are waiting. Calls must not overlap. */
  async shipSome(): Promise<boolean> {
    const { outbox, membership } = this.own;
    const shipment = await outbox.next(this.now());
    if (!shipment) return false;
    const { changes = [] } = shipment.rows;
    const last = (await membership.load<number[]>(LAST_CHANGES)) ?? Object.values(Channel).map(() => 0);
    for (const row of changes) Object.assign(row, { follows: last[row.channel as Channel], shipped_at: this.now() });
    for (const table of Object.keys(TABLES) as ShippedTable[]) {
      const rows = shipment.rows[table] ?? [];
      for (const row of rows) row.node = this.node;
      await this.cluster.insert(table, rows);
    }
    for (const { channel, version } of changes) last[channel as Channel] = version;
    if (changes.length > 0) await membership.save(LAST_CHANGES, last);
    await outbox.confirm(shipment.through);
    return shipment.isFull;
  }

  /** A folder restored from a backup would give old versions and batch numbers again, and its new rows would lose. */
  async skipPastShipped(): Promise<void> {
    const { cluster, node } = this;
    const highest = async (table: ShippedTable, column: string): Promise<number> => {
      const rest = sql`FROM ${cluster.table(table)} WHERE node = ${node}`;
      return (await cluster.select({ most: number(`max(${column})`) }, rest))[0]?.most ?? 0;
    };
    const tables = Object.keys(TABLES).filter((table) => table !== 'nodes') as ShippedTable[];
    const versions = await Promise.all(tables.map((table) => highest(table, 'version')));
    await this.own.outbox.skipPast(Math.max(...versions), await highest('chunks', 'last_batch'));
  }
}
