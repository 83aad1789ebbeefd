/** Which changes go into the outbox. Deletions do not, as a rule: ClickHouse has its own retention and erasure. */
import { sessionStream } from '@/lib/model/stream';

export type EntryKind =
  'keyframe' | 'chunk' | 'session' | 'finding' | 'landmark' | 'cohort' | 'rollup' | 'heat' | 'tally' | 'pin';

/** `stream`, `ref` and `when` are SQL, in which `$` is the changed row. */
interface Source {
  kind: EntryKind;
  table: string;
  on: ('INSERT' | 'UPDATE' | 'DELETE')[];
  stream?: string;
  ref?: string;
  when?: string;
}

const KEY_OF_STREAM = '(SELECT key FROM streams WHERE id = $.stream)';
const ofSession = (column: string): string => `'${sessionStream('')}' || $.${column}`;
const ON_WRITE: Source['on'] = ['INSERT', 'UPDATE'];

/** In the order in which a store that joins with data ships it. */
const SOURCES: Source[] = [
  { kind: 'pin', table: 'pins', on: ['INSERT', 'DELETE'], stream: '$.stream_key' },
  { kind: 'landmark', table: 'landmarks', on: ['INSERT'], ref: '$.id', when: 'NOT $.is_copy' },
  { kind: 'session', table: 'sessions', on: ON_WRITE, stream: ofSession('id') },
  { kind: 'session', table: 'session_maps', on: ['INSERT'], stream: ofSession('session') },
  { kind: 'session', table: 'streams', on: ON_WRITE, stream: '$.key', when: `$.key GLOB '${sessionStream('*')}'` },
  { kind: 'chunk', table: 'chunks', on: ['INSERT'], stream: KEY_OF_STREAM, ref: '$.id', when: 'length($.body) > 0' },
  { kind: 'keyframe', table: 'keyframes', on: ['INSERT'], stream: KEY_OF_STREAM, ref: '$.t' },
  { kind: 'finding', table: 'findings', on: ['INSERT'], stream: ofSession('session'), ref: '$.id' },
  { kind: 'finding', table: 'withdrawn_findings', on: ON_WRITE, stream: ofSession('session'), ref: '$.id' },
  { kind: 'cohort', table: 'rollup_cohorts', on: ['INSERT'], ref: '$.id' },
  { kind: 'rollup', table: 'rollups', on: ON_WRITE, ref: 'json_array($.resolution_ms, $.start_t)' },
  {
    kind: 'heat',
    table: 'heat',
    on: ON_WRITE,
    ref: 'json_array($.layer, $.resolution_ms, $.start_t, $.map, $.server)',
  },
  { kind: 'tally', table: 'cohorts', on: ['INSERT', 'DELETE'], ref: 'json_array($.cohort, $.player)' },
];

function triggersOf({ kind, table, on, stream = "''", ref = '0', when = 'TRUE' }: Source): string[] {
  // Not INSERT OR REPLACE, because the statement that fires a trigger would overrule that.
  const template = `WHEN ${when} BEGIN
    DELETE FROM outbox WHERE stream = ${stream} AND kind = '${kind}' AND ref = ${ref};
    INSERT INTO outbox (stream, kind, ref) VALUES (${stream}, '${kind}', ${ref});
  END;`;
  return on.map(
    (change) =>
      `CREATE TEMP TRIGGER IF NOT EXISTS ship_${table}_${change} AFTER ${change} ON ${table}
       ${template.replaceAll('$', change === 'DELETE' ? 'old' : 'new')}`,
  );
}

/** A late chunk is about to drop the keyframes after it, and ClickHouse must drop them too. */
const OUTDATED_KEYFRAMES = `
  CREATE TEMP TRIGGER IF NOT EXISTS ship_outdated_keyframes AFTER INSERT ON chunks
  WHEN new.part = 0 AND length(new.body) > 0 BEGIN
    INSERT OR REPLACE INTO outbox (stream, kind, ref)
    SELECT key, 'keyframe', t FROM keyframes CROSS JOIN streams ON id = new.stream
    WHERE stream = new.stream AND t >= new.start_t;
  END;`;

/** Temporary, so that the file's schema is the same in a fleet and outside one. */
export const CREATE_TRIGGERS = [...SOURCES.flatMap(triggersOf), OUTDATED_KEYFRAMES].join('\n');

export const NOTE_EVERYTHING = SOURCES.map(({ kind, table, stream = "''", ref = '0', when = 'TRUE' }) =>
  `INSERT OR IGNORE INTO outbox (stream, kind, ref)
   SELECT ${stream}, '${kind}', ${ref} FROM ${table} AS stored WHERE ${when};`.replaceAll('$', 'stored'),
).join('\n');
