import type { Case, CaseStatus, ChargeOutcome, Exhibit, Report } from '@/lib/model/case';
import { type ExhibitBrief, rankOf, weightOf } from '@/lib/review/weigh';
import { DEFAULT_PAGE_SIZE, keyFromCursor, pageOfRows } from '../paging';
import type { CaseStore, CaseWrite } from '../review';
import { fold } from '../text';
import { appendAuditEntry } from './audit';
import { Conditions } from './conditions';
import type { Connection } from './connection';

interface CaseRow {
  id: number;
  rank: number;
  body: string;
}

interface ExhibitRow {
  finding: string;
  is_decided: number;
  withdrawal: string | null;
}

/** SQLite gives 0 or 1 for a boolean. */
type Stored<Item> = { [Name in keyof Item]: Item[Name] extends boolean ? number : Item[Name] };

function caseOfRow({ id, body }: CaseRow): Case {
  return { ...JSON.parse(body), id };
}

function exhibitOfRow(row: ExhibitRow): Exhibit {
  return {
    finding: JSON.parse(row.finding),
    isDecided: row.is_decided === 1,
    withdrawal: JSON.parse(row.withdrawal ?? 'null'),
  };
}

function writeRecord(connection: Connection, record: Case): number {
  const { id, ...body } = record;
  const { player, name, status, assignee, charges, changedAt } = body;
  const rank = status === 'open' ? rankOf(record) : changedAt;
  const values = [
    status,
    rank,
    assignee,
    JSON.stringify(charges),
    fold(`${player}\n${name ?? ''}`),
    JSON.stringify(body),
  ];
  const columns = 'status, rank, assignee, charges, search_text, body';
  if (id === 0) {
    const sql = `INSERT INTO cases (${columns}, player) VALUES (?, ?, ?, ?, ?, ?, ?)`;
    return Number(connection.run(sql, ...values, player).lastInsertRowid);
  }
  connection.run(`UPDATE cases SET (${columns}) = (?, ?, ?, ?, ?, ?) WHERE id = ?`, ...values, id);
  return id;
}

function writeCase(connection: Connection, write: CaseWrite): number {
  const id = writeRecord(connection, write.record);
  for (const findingId of write.removedExhibits) {
    connection.run('DELETE FROM case_exhibits WHERE case_id = ? AND finding_id = ?', id, findingId);
  }
  for (const reportId of write.removedReports) {
    connection.run('DELETE FROM case_reports WHERE case_id = ? AND id = ?', id, reportId);
  }
  for (const { finding, isDecided, withdrawal } of write.exhibits) {
    connection.run(
      'REPLACE INTO case_exhibits VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)',
      ...[id, finding.id, finding.session, finding.server, finding.cause, weightOf(finding)],
      ...[finding.start, finding.end, finding.peak, Number(isDecided)],
      ...[withdrawal && JSON.stringify(withdrawal), JSON.stringify(finding)],
    );
  }
  for (const { id: reportId, kind, by, t, text, session, isDecided } of write.reports) {
    const values = [id, reportId, kind, by, t, text, session, Number(isDecided)];
    connection.run('REPLACE INTO case_reports VALUES (?, ?, ?, ?, ?, ?, ?, ?)', ...values);
  }
  for (const entry of write.entries) {
    appendAuditEntry(connection, id, entry);
    if (entry.action === 'reopened') connection.run('DELETE FROM case_outcomes WHERE case_id = ?', id);
    if (entry.action !== 'decided') continue;
    connection.run('UPDATE case_exhibits SET is_decided = withdrawal IS NULL WHERE case_id = ?', id);
    connection.run('UPDATE case_reports SET is_decided = 1 WHERE case_id = ?', id);
    connection.run('DELETE FROM case_outcomes WHERE case_id = ?', id);
    for (const charge of entry.charges)
      connection.run('INSERT INTO case_outcomes VALUES (?, ?, ?)', id, charge, entry.decision);
  }
  return id;
}

export function sqliteCases(connection: Connection): CaseStore {
  const caseWhere = (column: 'id' | 'player', value: unknown): Case | undefined => {
    const row = connection.get<CaseRow>(`SELECT id, body FROM cases WHERE ${column} = ?`, value);
    return row && caseOfRow(row);
  };
  return {
    async list(query) {
      const { limit = DEFAULT_PAGE_SIZE } = query;
      const where = new Conditions()
        .add('status = ?', query.status ?? (query.player === undefined ? 'open' : undefined))
        .add('player = ?', query.player)
        .add('assignee = ?', query.assignee)
        .add('assignee IS NULL OR assignee = ?', query.availableTo)
        .add('instr(charges, ?)', query.charge && JSON.stringify(query.charge))
        .add('instr(search_text, ?)', query.search && fold(query.search.trim()))
        .add('(rank, id) < (?, ?)', ...keyFromCursor(query.cursor, 2));
      const sql = `SELECT id, rank, body FROM cases WHERE ${where.sql} ORDER BY rank DESC, id DESC LIMIT ?`;
      return pageOfRows(
        connection.all<CaseRow>(sql, ...where.values, limit + 1),
        limit,
        ({ rank, id }) => [rank, id],
        caseOfRow,
      );
    },

    async counts() {
      const countOf = (status: CaseStatus): number =>
        connection.column<number>('SELECT count(*) FROM cases WHERE status = ?', status)[0];
      return { open: countOf('open'), decided: countOf('decided'), withdrawn: countOf('withdrawn') };
    },

    get: async (id) => caseWhere('id', id),
    ofPlayer: async (player) => caseWhere('player', player),
    write: async (writes) => connection.transaction(() => writes.map((write) => writeCase(connection, write))),

    async remove(id) {
      connection.run('DELETE FROM cases WHERE id = ?', id);
    },

    async briefs(id) {
      const rows = connection.all<Stored<ExhibitBrief>>(
        `SELECT finding_id AS id, session, server, cause, weight, start_t AS start, end_t AS "end", peak_t AS peak,
           is_decided AS isDecided, withdrawal IS NOT NULL AS isWithdrawn
         FROM case_exhibits WHERE case_id = ?`,
        id,
      );
      return rows.map((row) => ({ ...row, isDecided: row.isDecided === 1, isWithdrawn: row.isWithdrawn === 1 }));
    },

    async exhibits(id, findingIds) {
      const sql = `SELECT finding, is_decided, withdrawal FROM json_each(?) AS wanted
        CROSS JOIN case_exhibits ON case_id = ? AND finding_id = wanted.value ORDER BY wanted.key`;
      return connection.all<ExhibitRow>(sql, JSON.stringify(findingIds), id).map(exhibitOfRow);
    },

    async exhibitsOfSessions(sessions) {
      const sql =
        'SELECT finding, is_decided, withdrawal FROM case_exhibits WHERE session IN (SELECT value FROM json_each(?))';
      return connection.all<ExhibitRow>(sql, JSON.stringify(sessions)).map(exhibitOfRow);
    },

    sessionsAmong: async (sessions) =>
      connection.column(
        'SELECT value FROM json_each(?) WHERE EXISTS (SELECT 1 FROM case_exhibits WHERE session = value)',
        JSON.stringify(sessions),
      ),

    sessionsAfter: async (session, limit) =>
      connection.column(
        'SELECT DISTINCT session FROM case_exhibits WHERE session > ? ORDER BY session LIMIT ?',
        session,
        limit,
      ),

    async reports(id) {
      const sql = `SELECT id, kind, author AS "by", t, text, session, is_decided AS isDecided
        FROM case_reports WHERE case_id = ? ORDER BY t DESC, id`;
      return connection.all<Stored<Report>>(sql, id).map((row) => ({ ...row, isDecided: row.isDecided === 1 }));
    },

    playersReportedBy: async (player) =>
      connection.column(
        "SELECT player FROM cases WHERE id IN (SELECT case_id FROM case_reports WHERE kind = 'report' AND author = ?)",
        player,
      ),

    async keepComparison(id, moment, comparison) {
      const sql = 'REPLACE INTO case_comparisons SELECT id, ?, ? FROM cases WHERE id = ?';
      connection.run(sql, moment, JSON.stringify(comparison), id);
    },

    async keptComparison(id, moment) {
      const [body] = connection.column<string>(
        'SELECT body FROM case_comparisons WHERE case_id = ? AND moment = ?',
        id,
        moment,
      );
      return body === undefined ? undefined : JSON.parse(body);
    },

    outcomes: async () =>
      connection.all<ChargeOutcome>(
        `SELECT charge, sum(decision = 'cheating') AS upheld, sum(decision = 'innocent') AS overturned,
           sum(decision = 'not-enough-evidence') AS unproven
         FROM case_outcomes GROUP BY charge ORDER BY count(*) DESC, charge`,
      ),
  };
}
