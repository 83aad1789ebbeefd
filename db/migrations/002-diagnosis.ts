/** A `minute` counts from the Unix epoch. It is REAL because an absurd timestamp has one too. */
export const diagnosis = `
CREATE TABLE diagnosis_state (
  name TEXT PRIMARY KEY,
  body TEXT NOT NULL
) STRICT;

CREATE TABLE session_windows (
  session TEXT NOT NULL,
  minute REAL NOT NULL,
  server TEXT,
  flags INTEGER NOT NULL,
  summary TEXT NOT NULL,
  PRIMARY KEY (session, minute)
) STRICT, WITHOUT ROWID;
CREATE INDEX session_windows_by_minute ON session_windows (minute, server, flags);

CREATE TABLE server_windows (
  server TEXT NOT NULL,
  minute REAL NOT NULL,
  summary TEXT NOT NULL,
  PRIMARY KEY (server, minute)
) STRICT, WITHOUT ROWID;

CREATE TABLE profiles (
  session TEXT PRIMARY KEY,
  body TEXT NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE cohorts (
  cohort TEXT NOT NULL,
  player TEXT NOT NULL,
  tally TEXT NOT NULL,
  PRIMARY KEY (cohort, player)
) STRICT, WITHOUT ROWID;

CREATE TABLE cohort_suspects (
  cohort TEXT NOT NULL,
  trait TEXT NOT NULL,
  level REAL NOT NULL,
  session TEXT NOT NULL,
  PRIMARY KEY (cohort, trait, level, session)
) STRICT, WITHOUT ROWID;

CREATE TABLE findings (
  id TEXT NOT NULL UNIQUE,
  session TEXT NOT NULL,
  player TEXT,
  problem TEXT NOT NULL,
  kind TEXT NOT NULL,
  cause TEXT NOT NULL,
  verdict TEXT NOT NULL,
  server TEXT,
  map TEXT,
  build TEXT,
  client_build TEXT,
  network TEXT,
  start_t REAL NOT NULL,
  end_t REAL NOT NULL,
  corrections INTEGER NOT NULL,
  body TEXT NOT NULL
) STRICT;
CREATE INDEX findings_by_start ON findings (start_t, id);
CREATE INDEX findings_by_length ON findings (end_t - start_t);
CREATE INDEX findings_by_session ON findings (session, start_t);
CREATE INDEX findings_by_player ON findings (player, start_t);
CREATE INDEX findings_by_problem ON findings (problem, start_t);
CREATE INDEX findings_by_kind ON findings (kind, start_t);
CREATE INDEX findings_by_cause ON findings (cause, start_t);
CREATE INDEX findings_by_verdict ON findings (verdict, start_t);
CREATE INDEX findings_by_server ON findings (server, start_t);
CREATE INDEX findings_by_map ON findings (map, start_t);
CREATE INDEX findings_by_build ON findings (build, start_t) WHERE build IS NOT NULL;
CREATE INDEX findings_by_client_build ON findings (client_build, start_t) WHERE client_build IS NOT NULL;
CREATE INDEX findings_by_network ON findings (network, start_t) WHERE network IS NOT NULL;

CREATE TABLE withdrawn_findings (
  id TEXT PRIMARY KEY,
  session TEXT NOT NULL,
  successor TEXT,
  body TEXT NOT NULL
) STRICT;
CREATE INDEX withdrawn_by_session ON withdrawn_findings (session);
CREATE INDEX withdrawn_by_successor ON withdrawn_findings (successor);

CREATE TABLE problems (
  id TEXT PRIMARY KEY,
  cause TEXT NOT NULL,
  verdict TEXT NOT NULL,
  origin TEXT,
  state TEXT NOT NULL DEFAULT 'open',
  state_changed_at REAL,
  resolved_through REAL,
  findings INTEGER NOT NULL DEFAULT 0,
  corrections INTEGER NOT NULL DEFAULT 0,
  players INTEGER NOT NULL DEFAULT 0
) STRICT, WITHOUT ROWID;

CREATE TABLE problem_members (
  problem TEXT NOT NULL,
  facet TEXT NOT NULL,
  value TEXT NOT NULL,
  findings INTEGER NOT NULL,
  PRIMARY KEY (problem, facet, value)
) STRICT, WITHOUT ROWID;
`;
