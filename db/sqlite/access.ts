import type { AccessStores } from '../access';
import type { Connection } from './connection';

export function sqliteAccessStores(_connection: Connection): AccessStores {
  return {};
}
