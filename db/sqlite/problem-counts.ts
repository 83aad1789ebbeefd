/** Keeps each problem's totals as findings come and go, so that listing problems never reads all findings. */
import type { Finding } from '@/lib/model/finding';
import { type ProblemNews, problemTitle } from '@/lib/model/problem';
import type { Connection } from './connection';

/** A session without a `join` counts as a player of its own. */
export const PLAYER_OF_FINDING = 'coalesce(player, session)';

/** Creates the finding's problem, or reopens it if the finding is later than all that were resolved. */
export function noteInProblem(
  connection: Connection,
  finding: Pick<Finding, 'id' | 'problem' | 'cause' | 'verdict' | 'start'>,
  origin: string | null,
  now: number,
): ProblemNews[] {
  const { problem: id, cause, verdict } = finding;
  const news = (kind: ProblemNews['news']): ProblemNews[] => [
    { news: kind, problem: { id, cause, verdict, origin, title: problemTitle(cause, origin) }, finding: finding.id },
  ];
  const insert = 'INSERT OR IGNORE INTO problems (id, cause, verdict, origin) VALUES (?, ?, ?, ?)';
  if (connection.run(insert, id, cause, verdict, origin).changes > 0) return news('new');
  const { changes } = connection.run(
    `UPDATE problems SET state = 'regressed', state_changed_at = ?
     WHERE id = ? AND state = 'resolved' AND resolved_through < ?`,
    ...[now, id, finding.start],
  );
  return changes > 0 ? news('regressed') : [];
}

export function countInProblem(connection: Connection, finding: Finding, sign: 1 | -1): void {
  const { problem, kind, build, server, map } = finding;
  let players = 0;
  for (const [facet, value] of Object.entries({
    player: finding.player ?? finding.session,
    kind,
    build,
    server,
    map,
  })) {
    if (value === null) continue;
    const [count] = connection.column<number>(
      `INSERT INTO problem_members VALUES (?, ?, ?, ?)
       ON CONFLICT DO UPDATE SET findings = findings + excluded.findings RETURNING findings`,
      ...[problem, facet, value, sign],
    );
    if (count === 0) {
      connection.run(
        'DELETE FROM problem_members WHERE problem = ? AND facet = ? AND value = ?',
        problem,
        facet,
        value,
      );
    }
    if (facet === 'player' && count === (sign === 1 ? 1 : 0)) players = sign;
  }
  connection.run(
    'UPDATE problems SET findings = findings + ?, corrections = corrections + ?, players = players + ? WHERE id = ?',
    ...[sign, sign * finding.corrections, players, problem],
  );
  // One that somebody resolved or muted is remembered, in case it comes back.
  if (sign === -1) connection.run(`DELETE FROM problems WHERE id = ? AND findings = 0 AND state = 'open'`, problem);
}
