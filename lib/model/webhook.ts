/** What a webhook is told of. Each topic has its own webhooks, set up by its own users. */
export type WebhookTopic = 'alerts' | 'decisions';

export const WEBHOOK_FORMATS = ['json', 'slack'] as const;
export type WebhookFormat = (typeof WEBHOOK_FORMATS)[number];

export interface WebhookInput {
  name: string;
  url: string;
  format: WebhookFormat;
}

export interface DeliveryAttempt {
  at: number;
  /** `null` when the receiver took it. */
  error: string | null;
}

/** Its URL is a secret, as Slack's are, so only the origin is ever shown again. */
export interface Webhook {
  id: number;
  name: string;
  origin: string;
  format: WebhookFormat;
  waiting: number;
  lastAttempt: DeliveryAttempt | null;
}

export interface NewWebhook extends Webhook {
  /** The key of its signatures, shown this once. */
  secret: string;
}
