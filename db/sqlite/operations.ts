import type { OperationsStores } from '../operations';
import type { Connection } from './connection';

export function sqliteOperationsStores(_connection: Connection): OperationsStores {
  return {};
}
