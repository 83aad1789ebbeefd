import type { DiagnosisStores } from '../diagnosis';
import type { Connection } from './connection';

export function sqliteDiagnosisStores(_connection: Connection): DiagnosisStores {
  return {};
}
