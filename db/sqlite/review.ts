import type { ReviewStores } from '../review';
import type { Connection } from './connection';

export function sqliteReviewStores(_connection: Connection): ReviewStores {
  return {};
}
