import type { DeliveryAttempt, WebhookInput, WebhookTopic } from '@/lib/model/webhook';

export interface StoredWebhook extends WebhookInput {
  id: number;
  secret: string;
  waiting: number;
  lastAttempt: DeliveryAttempt | null;
}

export interface Delivery {
  webhook: number;
  /** The message's id. One webhook never queues it twice. */
  key: string;
  body: string;
  queuedAt: number;
  dueAt: number;
  failures: number;
}

export interface WebhookStore {
  list(topic: WebhookTopic): Promise<StoredWebhook[]>;
  add(topic: WebhookTopic, webhook: WebhookInput & { secret: string }): Promise<number>;
  remove(id: number): Promise<void>;
  noteAttempt(id: number, attempt: DeliveryAttempt): Promise<void>;
  /** Past `maxWaiting` for a webhook, its oldest deliveries are dropped. */
  enqueue(deliveries: Delivery[], maxWaiting: number): Promise<void>;
  cancel(webhook: number, keys: string[]): Promise<void>;
  oldestWaiting(webhook: number): Promise<Delivery | undefined>;
  postpone(delivery: Delivery): Promise<void>;
  dequeue(delivery: Delivery): Promise<void>;
}
