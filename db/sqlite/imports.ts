import type { ImportStores } from '../imports';
import type { Connection } from './connection';

export function sqliteImportStores(_connection: Connection): ImportStores {
  return {};
}
