export const operations = `
CREATE TABLE rollup_cohorts (
  id INTEGER PRIMARY KEY,
  server TEXT,
  build TEXT,
  map TEXT,
  client_build TEXT,
  network TEXT
) STRICT;

CREATE TABLE rollups (
  resolution_ms INTEGER NOT NULL,
  start_t INTEGER NOT NULL,
  body BLOB NOT NULL,
  PRIMARY KEY (resolution_ms, start_t)
) STRICT;

CREATE TABLE heat (
  layer TEXT NOT NULL,
  resolution_ms INTEGER NOT NULL,
  start_t INTEGER NOT NULL,
  map TEXT NOT NULL,
  server TEXT NOT NULL,
  body BLOB NOT NULL,
  PRIMARY KEY (layer, resolution_ms, start_t, map, server)
) STRICT;

CREATE TABLE rollup_backlog (start_t INTEGER PRIMARY KEY) STRICT;

CREATE TABLE map_moves (
  session TEXT NOT NULL,
  t REAL NOT NULL,
  map TEXT NOT NULL,
  PRIMARY KEY (session, t)
) STRICT, WITHOUT ROWID;

CREATE TABLE server_sightings (server TEXT PRIMARY KEY, heard_at REAL NOT NULL) STRICT, WITHOUT ROWID;

CREATE TABLE alert_rules (id INTEGER PRIMARY KEY AUTOINCREMENT, body TEXT NOT NULL) STRICT;
INSERT INTO alert_rules (body) VALUES
  (json_object('name', 'High correction rate', 'kind', 'threshold', 'metric', 'rate', 'threshold', 2, 'windowMs', 60000,
    'forMs', 30000, 'minPlayers', 5, 'perServer', json('true'), 'filter', json_object(),
    'enabled', json('true'), 'createdAt', 0, 'silencedUntil', NULL)),
  (json_object('name', 'Silent server', 'kind', 'silent-server', 'forMs', 60000,
    'enabled', json('true'), 'createdAt', 0, 'silencedUntil', NULL));

CREATE TABLE alerts (id INTEGER PRIMARY KEY AUTOINCREMENT, is_finished INTEGER NOT NULL, body TEXT NOT NULL) STRICT;
CREATE INDEX unfinished_alerts ON alerts (id) WHERE is_finished = 0;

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
