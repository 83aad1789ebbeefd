import type { MapStores } from '../maps';
import type { Connection } from './connection';

export function sqliteMapStores(_connection: Connection): MapStores {
  return {};
}
