import type { CohortStore, DiagnosisStateStore, DiagnosisStores } from '../diagnosis';
import type { Connection } from './connection';
import { sqliteFindings } from './findings';
import { sqliteProblems } from './problems';
import { sqliteWindows } from './windows';

function sqliteState(connection: Connection): DiagnosisStateStore {
  return {
    load: async (name) => connection.column<string>('SELECT body FROM diagnosis_state WHERE name = ?', name)[0],
    async save(texts) {
      connection.transaction(() => {
        for (const text of texts) connection.run('INSERT OR REPLACE INTO diagnosis_state VALUES (?, ?)', ...text);
      });
    },
  };
}

function sqliteCohorts(connection: Connection): CohortStore {
  function parsed<Value>(sql: string, ...values: unknown[]): Value | undefined {
    const [text] = connection.column<string>(sql, ...values);
    return text === undefined ? undefined : JSON.parse(text);
  }
  return {
    profile: async (session) => parsed('SELECT body FROM profiles WHERE session = ?', session),
    tally: async ({ cohort, player }) =>
      parsed('SELECT tally FROM cohorts WHERE cohort = ? AND player = ?', cohort, player),

    async write({ profiles, tallies, cleared, suspected }) {
      connection.derivedTransaction(() => {
        for (const { session, profile } of profiles) {
          if (profile)
            connection.run('INSERT OR REPLACE INTO profiles VALUES (?, ?)', session, JSON.stringify(profile));
          else connection.run('DELETE FROM profiles WHERE session = ?', session);
        }
        for (const { cohort, player, tally } of tallies) {
          if (tally)
            connection.run('INSERT OR REPLACE INTO cohorts VALUES (?, ?, ?)', cohort, player, JSON.stringify(tally));
          else connection.run('DELETE FROM cohorts WHERE cohort = ? AND player = ?', cohort, player);
        }
        for (const { cohort, trait, level, session } of cleared) {
          const sql = 'DELETE FROM cohort_suspects WHERE cohort = ? AND trait = ? AND level = ? AND session = ?';
          connection.run(sql, cohort, trait, level, session);
        }
        for (const { cohort, trait, level, session } of suspected) {
          connection.run('INSERT OR IGNORE INTO cohort_suspects VALUES (?, ?, ?, ?)', cohort, trait, level, session);
        }
      });
    },

    elsewhere: async (cohort) => parsed('SELECT tally FROM cohorts_elsewhere WHERE cohort = ?', cohort),

    async setElsewhere(tallies) {
      connection.derivedTransaction(() => {
        for (const [cohort, tally] of tallies)
          connection.run('INSERT OR REPLACE INTO cohorts_elsewhere VALUES (?, ?)', cohort, JSON.stringify(tally));
      });
    },

    async suspects({ cohort, trait, level }) {
      const sql = 'SELECT session FROM cohort_suspects WHERE cohort = ? AND trait = ? AND level >= ?';
      return connection.column(sql, cohort, trait, level);
    },
  };
}

export function sqliteDiagnosisStores(connection: Connection): DiagnosisStores {
  return {
    windows: sqliteWindows(connection),
    cohorts: sqliteCohorts(connection),
    findings: sqliteFindings(connection),
    problems: sqliteProblems(connection),
    diagnosisState: sqliteState(connection),
  };
}
