export const workbench = `
CREATE TABLE bookmarks (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  session TEXT,
  t REAL NOT NULL,
  start_t REAL NOT NULL,
  end_t REAL NOT NULL,
  note TEXT NOT NULL,
  label TEXT NOT NULL,
  view TEXT NOT NULL,
  author TEXT NOT NULL,
  created_at REAL NOT NULL
) STRICT;
CREATE INDEX bookmarks_by_session ON bookmarks (session);

CREATE TABLE client_logs (
  session TEXT PRIMARY KEY,
  info TEXT NOT NULL,
  body BLOB NOT NULL
) STRICT;

CREATE TABLE clips (
  session TEXT PRIMARY KEY,
  record TEXT NOT NULL
) STRICT;
`;
