import type { WorkbenchStores } from '../workbench';
import type { Connection } from './connection';

export function sqliteWorkbenchStores(_connection: Connection): WorkbenchStores {
  return {};
}
