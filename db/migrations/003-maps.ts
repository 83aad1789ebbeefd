export const maps = `
CREATE TABLE map_imports (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  map TEXT NOT NULL,
  since REAL NOT NULL,
  version TEXT NOT NULL,
  details TEXT NOT NULL
) STRICT;
CREATE INDEX map_imports_by_map ON map_imports (map, since);
CREATE INDEX map_imports_by_version ON map_imports (version);

CREATE TABLE map_files (
  hash TEXT PRIMARY KEY,
  content_type TEXT NOT NULL,
  is_gzipped INTEGER NOT NULL,
  bytes BLOB NOT NULL
) STRICT;

CREATE TABLE map_version_files (
  version TEXT NOT NULL,
  hash TEXT NOT NULL,
  PRIMARY KEY (version, hash)
) STRICT, WITHOUT ROWID;
CREATE INDEX map_version_files_by_hash ON map_version_files (hash);
`;
