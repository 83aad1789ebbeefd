import type { OperationsStores } from '../operations';
import type { Connection } from './connection';
import { sqliteAlerts } from './alerts';
import { sqliteRollups } from './rollups';
import { sqliteWebhooks } from './webhooks';

export function sqliteOperationsStores(connection: Connection): OperationsStores {
  return { rollups: sqliteRollups(connection), alerts: sqliteAlerts(connection), webhooks: sqliteWebhooks(connection) };
}
