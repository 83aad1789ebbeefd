/**
 * The audit log refuses every update and delete. What tells of a player is in `audit_details`, whose rows
 * can go, on erasure, but never change. Case ids are never reused, because the log outlives an erased case.
 */
export const review = `
CREATE TABLE cases (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  player TEXT NOT NULL UNIQUE,
  status TEXT NOT NULL,
  rank REAL NOT NULL,
  assignee TEXT,
  charges TEXT NOT NULL,
  search_text TEXT NOT NULL,
  body TEXT NOT NULL
) STRICT;
CREATE INDEX cases_by_rank ON cases (status, rank, id, assignee, charges, search_text);

CREATE TABLE case_exhibits (
  case_id INTEGER NOT NULL REFERENCES cases ON DELETE CASCADE,
  finding_id TEXT NOT NULL,
  session TEXT NOT NULL,
  server TEXT,
  cause TEXT NOT NULL,
  weight REAL NOT NULL,
  start_t REAL NOT NULL,
  end_t REAL NOT NULL,
  peak_t REAL NOT NULL,
  is_decided INTEGER NOT NULL,
  withdrawal TEXT,
  finding TEXT NOT NULL,
  UNIQUE (case_id, finding_id)
) STRICT;
CREATE INDEX case_exhibits_by_session ON case_exhibits (session);

CREATE TABLE case_reports (
  case_id INTEGER NOT NULL REFERENCES cases ON DELETE CASCADE,
  id TEXT NOT NULL,
  kind TEXT NOT NULL,
  author TEXT,
  t REAL NOT NULL,
  text TEXT NOT NULL,
  session TEXT,
  is_decided INTEGER NOT NULL,
  UNIQUE (case_id, id)
) STRICT;
CREATE INDEX case_reports_by_author ON case_reports (author) WHERE kind = 'report';

CREATE TABLE case_comparisons (
  case_id INTEGER NOT NULL REFERENCES cases ON DELETE CASCADE,
  moment TEXT NOT NULL,
  body TEXT NOT NULL,
  PRIMARY KEY (case_id, moment)
) STRICT;

CREATE TABLE case_outcomes (
  case_id INTEGER NOT NULL,
  charge TEXT NOT NULL,
  decision TEXT NOT NULL,
  PRIMARY KEY (case_id, charge)
) STRICT, WITHOUT ROWID;
CREATE INDEX case_outcomes_by_charge ON case_outcomes (charge, decision);

CREATE TABLE audit_log (
  id INTEGER PRIMARY KEY,
  at REAL NOT NULL,
  case_id INTEGER,
  action TEXT NOT NULL,
  actor TEXT,
  decision TEXT,
  assignee TEXT,
  charges TEXT NOT NULL
) STRICT;
CREATE INDEX audit_log_by_case ON audit_log (case_id);
CREATE TRIGGER audit_log_never_changes BEFORE UPDATE ON audit_log
BEGIN SELECT RAISE(ABORT, 'the audit log is append-only'); END;
CREATE TRIGGER audit_log_never_shrinks BEFORE DELETE ON audit_log
BEGIN SELECT RAISE(ABORT, 'the audit log is append-only'); END;

CREATE TABLE audit_details (
  entry INTEGER PRIMARY KEY REFERENCES audit_log,
  case_id INTEGER NOT NULL REFERENCES cases ON DELETE CASCADE,
  body TEXT NOT NULL
) STRICT;
CREATE INDEX audit_details_by_case ON audit_details (case_id);
CREATE TRIGGER audit_details_never_change BEFORE UPDATE ON audit_details
BEGIN SELECT RAISE(ABORT, 'the audit log is append-only'); END;

CREATE TABLE audit_announced (through INTEGER NOT NULL) STRICT;
INSERT INTO audit_announced VALUES (0);
`;
