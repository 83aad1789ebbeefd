import type { OperationsStores } from '../operations';
import type { Connection } from './connection';
import { sqliteWebhooks } from './webhooks';

export function sqliteOperationsStores(connection: Connection): OperationsStores {
  return { webhooks: sqliteWebhooks(connection) };
}
