import { runCli } from '../support/cli';
import { fromNdjson, startCollector } from '../support/collector';

export const FIXTURE_FOLDER = 'test/fixtures/stores';
export const PASSWORD = 'a password for the fixture';

/** What a user would miss if a store did not open whole. It signs in, so the users count too. */
export async function contentsOfStore(data) {
  const events = fromNdjson((await runCli(['export', '--data', data])).stdout);
  const collector = await startCollector({ data, retentionDays: 1e6 });
  try {
    const login = await collector.sendJson('POST', '/api/v1/login', { name: 'admin', password: PASSWORD });
    const headers = { Cookie: login.headers.get('set-cookie').split(';')[0] };
    const listed = async (path, fields) =>
      (await collector.getJson(`/api/v1/${path}`, headers)).items.map((item) => fields.map((field) => item[field]));
    const period = `start=${events.at(-1).t - 86_400_000}&end=${events.at(-1).t + 86_400_000}`;
    return {
      events,
      sessions: await listed('sessions', ['id', 'player', 'start', 'end', 'corrections']),
      findings: await listed('findings', ['id', 'kind', 'session', 'corrections']),
      cases: await listed('cases', ['id', 'player']),
      chartedCorrections: (await collector.getJson(`/api/v1/summary?${period}`, headers)).total.corrections,
    };
  } finally {
    await collector.close();
  }
}
