import type { Delivery, StoredWebhook, WebhookStore } from '../webhooks';
import type { Connection } from './connection';

type WebhookRow = Omit<StoredWebhook, 'lastAttempt'> & { at: number | null; error: string | null };

export function sqliteWebhooks(connection: Connection): WebhookStore {
  return {
    async list(topic) {
      const rows = connection.all<WebhookRow>(
        `SELECT id, name, url, format, secret, attempted_at AS at, error,
           (SELECT count(*) FROM webhook_deliveries WHERE webhook = webhooks.id) AS waiting
         FROM webhooks WHERE topic = ? ORDER BY id`,
        topic,
      );
      return rows.map(({ at, error, ...webhook }) => ({ ...webhook, lastAttempt: at === null ? null : { at, error } }));
    },
    async add(topic, { name, url, format, secret }) {
      const sql = 'INSERT INTO webhooks (topic, name, url, format, secret) VALUES (?, ?, ?, ?, ?)';
      return Number(connection.run(sql, topic, name, url, format, secret).lastInsertRowid);
    },
    async remove(id) {
      connection.run('DELETE FROM webhooks WHERE id = ?', id);
    },
    async noteAttempt(id, { at, error }) {
      connection.run('UPDATE webhooks SET attempted_at = ?, error = ? WHERE id = ?', at, error, id);
    },
    async enqueue(deliveries, maxWaiting) {
      connection.transaction(() => {
        for (const { webhook, key, body, queuedAt, dueAt, failures } of deliveries) {
          connection.run(
            `INSERT OR IGNORE INTO webhook_deliveries (webhook, key, body, queued_at, due_at, failures)
             VALUES (?, ?, ?, ?, ?, ?)`,
            ...[webhook, key, body, queuedAt, dueAt, failures],
          );
          connection.run(
            `DELETE FROM webhook_deliveries WHERE id IN
               (SELECT id FROM webhook_deliveries WHERE webhook = ? ORDER BY id DESC LIMIT -1 OFFSET ?)`,
            ...[webhook, maxWaiting],
          );
        }
      });
    },
    async cancel(webhook, keys) {
      const sql = 'DELETE FROM webhook_deliveries WHERE webhook = ? AND key IN (SELECT value FROM json_each(?))';
      connection.run(sql, webhook, JSON.stringify(keys));
    },
    async oldestWaiting(webhook) {
      return connection.get<Delivery>(
        `SELECT webhook, key, body, queued_at AS queuedAt, due_at AS dueAt, failures
         FROM webhook_deliveries WHERE webhook = ? ORDER BY id LIMIT 1`,
        webhook,
      );
    },
    async postpone({ webhook, key, dueAt, failures }) {
      const sql = 'UPDATE webhook_deliveries SET due_at = ?, failures = ? WHERE webhook = ? AND key = ?';
      connection.run(sql, dueAt, failures, webhook, key);
    },
    async dequeue({ webhook, key }) {
      connection.run('DELETE FROM webhook_deliveries WHERE webhook = ? AND key = ?', webhook, key);
    },
  };
}
