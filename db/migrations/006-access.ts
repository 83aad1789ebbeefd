/** Revoked tokens stay, so that revoking the last one does not open ingest to everyone. */
export const access = `
CREATE TABLE users (
  key TEXT PRIMARY KEY,
  name TEXT NOT NULL,
  role TEXT NOT NULL,
  password_hash TEXT NOT NULL,
  created_at REAL NOT NULL,
  last_login_at REAL
) STRICT, WITHOUT ROWID;

CREATE TABLE logins (
  secret_hash TEXT PRIMARY KEY,
  user TEXT NOT NULL REFERENCES users (key) ON DELETE CASCADE,
  expires_at REAL NOT NULL
) STRICT;
CREATE INDEX logins_by_user ON logins (user);

CREATE TABLE tokens (
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL,
  scope TEXT NOT NULL,
  secret_hash TEXT NOT NULL,
  ending TEXT NOT NULL,
  created_at REAL NOT NULL,
  created_by TEXT NOT NULL,
  last_used_at REAL,
  revoked_at REAL
) STRICT;
CREATE UNIQUE INDEX tokens_in_force ON tokens (name) WHERE revoked_at IS NULL;
`;
