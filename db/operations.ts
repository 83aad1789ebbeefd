import type { WebhookStore } from './webhooks';

export interface OperationsStores {
  webhooks: WebhookStore;
}
