/** Times are REAL, which SQLite stores as compactly as integers while they are whole. */
export const recording = `
CREATE TABLE journal (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  received_at REAL NOT NULL,
  checksum INTEGER NOT NULL,
  body BLOB NOT NULL
) STRICT;

CREATE TABLE receipts (
  key TEXT PRIMARY KEY,
  received_at REAL NOT NULL,
  body_digest BLOB NOT NULL,
  accepted INTEGER NOT NULL,
  rejected TEXT
) STRICT, WITHOUT ROWID;

CREATE TABLE streams (
  id INTEGER PRIMARY KEY,
  key TEXT NOT NULL UNIQUE,
  sealed_through INTEGER NOT NULL,
  corrections INTEGER NOT NULL
) STRICT;

CREATE TABLE chunks (
  id INTEGER PRIMARY KEY,
  stream INTEGER NOT NULL,
  last_batch INTEGER NOT NULL,
  part INTEGER NOT NULL,
  received_at REAL NOT NULL,
  start_t REAL NOT NULL,
  end_t REAL NOT NULL,
  event_count INTEGER NOT NULL,
  min_col REAL, min_row REAL, max_col REAL, max_row REAL,
  body BLOB NOT NULL
) STRICT;
CREATE INDEX chunks_by_stream ON chunks (stream, start_t, end_t);
CREATE INDEX chunks_by_receipt ON chunks (received_at);
CREATE INDEX chunks_by_place ON chunks (start_t, end_t, min_col, min_row, max_col, max_row, stream);

CREATE TABLE keyframes (
  stream INTEGER NOT NULL,
  t REAL NOT NULL,
  body BLOB NOT NULL,
  PRIMARY KEY (stream, t)
) STRICT, WITHOUT ROWID;

CREATE TABLE sessions (
  id TEXT PRIMARY KEY,
  start_t REAL NOT NULL,
  end_t REAL NOT NULL,
  has_left INTEGER NOT NULL,
  search_text TEXT NOT NULL,
  join_t REAL,
  player TEXT,
  server TEXT,
  role TEXT NOT NULL DEFAULT 'player',
  motion TEXT,
  join_event TEXT
) STRICT;
CREATE INDEX sessions_by_start ON sessions (start_t, id, search_text);
CREATE INDEX sessions_by_player ON sessions (player, start_t);
CREATE INDEX sessions_by_server ON sessions (server, start_t);
CREATE INDEX open_sessions ON sessions (server) WHERE has_left = 0;
CREATE INDEX ended_sessions ON sessions (server, end_t, start_t) WHERE has_left = 1;
CREATE INDEX stepping_sessions ON sessions (has_left, end_t) WHERE motion = 'steps';

CREATE TABLE session_maps (
  session TEXT NOT NULL,
  map TEXT NOT NULL,
  PRIMARY KEY (session, map)
) STRICT, WITHOUT ROWID;

CREATE TABLE landmarks (
  id INTEGER PRIMARY KEY,
  type TEXT NOT NULL,
  received_at REAL NOT NULL,
  t REAL NOT NULL,
  end_t REAL NOT NULL,
  server TEXT,
  map TEXT,
  session TEXT,
  player TEXT,
  event TEXT NOT NULL
) STRICT;
CREATE INDEX landmarks_by_time ON landmarks (type, t);
CREATE INDEX landmarks_by_map ON landmarks (type, map, t) WHERE map IS NOT NULL;
CREATE INDEX landmarks_by_server ON landmarks (type, server, t) WHERE server IS NOT NULL;
CREATE INDEX landmarks_by_session ON landmarks (session) WHERE session IS NOT NULL;
CREATE INDEX landmarks_by_object ON landmarks (map, event ->> 'id', t) WHERE type = 'object';

CREATE TABLE pins (
  holder TEXT NOT NULL,
  stream_key TEXT NOT NULL,
  start_t REAL NOT NULL,
  end_t REAL NOT NULL
) STRICT;
CREATE INDEX pins_by_holder ON pins (holder);
CREATE INDEX pins_by_stream ON pins (stream_key);

CREATE TABLE usage_samples (
  at REAL PRIMARY KEY,
  used_bytes INTEGER NOT NULL,
  freed_bytes INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
`;
