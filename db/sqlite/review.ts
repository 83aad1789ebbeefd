import type { ReviewStores } from '../review';
import { sqliteAudit } from './audit';
import { sqliteCases } from './cases';
import type { Connection } from './connection';

export function sqliteReviewStores(connection: Connection): ReviewStores {
  return { cases: sqliteCases(connection), audit: sqliteAudit(connection) };
}
