import type { ErrorCode } from './errors';

/** Why the collector refused a socket or a subscription. */
export interface FeedRefusal {
  error: string;
  code: ErrorCode | 'internal';
}
