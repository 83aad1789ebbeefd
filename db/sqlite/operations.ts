import type { OperationsStores } from '../operations';
import { sqliteAlerts } from './alerts';
import type { Connection } from './connection';
import { sqliteRollups } from './rollups';
import { sqliteWebhooks } from './webhooks';

export function sqliteOperationsStores(connection: Connection): OperationsStores {
  return { rollups: sqliteRollups(connection), alerts: sqliteAlerts(connection), webhooks: sqliteWebhooks(connection) };
}
