import type { AlertStore } from './alerts';
import type { RollupStore } from './rollups';
import type { WebhookStore } from './webhooks';

export interface OperationsStores {
  rollups: RollupStore;
  alerts: AlertStore;
  webhooks: WebhookStore;
}
