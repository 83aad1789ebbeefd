export const imports = `
CREATE TABLE imported_tables (
  id INTEGER PRIMARY KEY,
  first_digest INTEGER NOT NULL,
  digest INTEGER NOT NULL,
  row_count INTEGER NOT NULL,
  tag TEXT NOT NULL,
  UNIQUE (first_digest, row_count, digest)
) STRICT;
`;
