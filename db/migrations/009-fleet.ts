/** These stay empty until the folder joins a fleet. */
export const fleet = `
CREATE TABLE fleet_state (name TEXT PRIMARY KEY, body TEXT NOT NULL) STRICT;

CREATE TABLE outbox (
  seq INTEGER PRIMARY KEY AUTOINCREMENT,
  stream TEXT NOT NULL,
  kind TEXT NOT NULL,
  ref ANY NOT NULL,
  UNIQUE (stream, kind, ref)
) STRICT;

CREATE TABLE cohorts_elsewhere (cohort TEXT PRIMARY KEY, tally TEXT NOT NULL) STRICT, WITHOUT ROWID;

ALTER TABLE landmarks ADD COLUMN is_copy INTEGER NOT NULL DEFAULT 0;
`;
