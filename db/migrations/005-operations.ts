export const operations = `
CREATE TABLE webhooks (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  topic TEXT NOT NULL,
  name TEXT NOT NULL,
  url TEXT NOT NULL,
  format TEXT NOT NULL,
  secret TEXT NOT NULL,
  attempted_at REAL,
  error TEXT
) STRICT;

CREATE TABLE webhook_deliveries (
  id INTEGER PRIMARY KEY,
  webhook INTEGER NOT NULL REFERENCES webhooks ON DELETE CASCADE,
  key TEXT NOT NULL,
  body TEXT NOT NULL,
  queued_at REAL NOT NULL,
  due_at REAL NOT NULL,
  failures INTEGER NOT NULL,
  UNIQUE (webhook, key)
) STRICT;
CREATE INDEX webhook_deliveries_in_order ON webhook_deliveries (webhook, id);
`;
