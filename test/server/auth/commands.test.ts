import { describe, expect, it } from 'vitest';
import { runCli, startCli } from '../../support/cli';
import { temporaryFolder } from '../../support/temporary-folder';
import { PASSWORD } from './support';

describe('isotrace user and isotrace token', () => {
  it('take effect at once on a running collector, whose log holds no secret', async () => {
    const data = temporaryFolder();
    const run = (args, input = '') => runCli([...args, '--data', data], { input });
    const server = await startCli(['serve', '--port', '0', '--log-level', 'debug', '--data', data]);
    const post = (path, type, body, headers = {}) =>
      fetch(server.url + path, { method: 'POST', body, headers: { 'Content-Type': type, ...headers } });
    const logIn = (name, password) => post('/api/v1/login', 'application/json', JSON.stringify({ name, password }));
    try {
      const created = await run(['token', 'create', 'eu-1']);
      expect(created).toEqual({ code: 0, stdout: expect.stringMatching(/^ist_[\w-]{43}\n$/), stderr: '' });
      const secret = created.stdout.trim();
      const ingest = () => post('/api/v1/events', 'application/x-ndjson', '', { Authorization: `Bearer ${secret}` });
      expect((await ingest()).status).toBe(200);
      await run(['token', 'revoke', 'eu-1']);
      expect((await ingest()).status).toBe(401);
      const listed = (await run(['token', 'list'])).stdout;
      expect(listed).toMatch(new RegExp(`eu-1 +ingest +${secret.slice(-4)}`));

      expect((await run(['user', 'add', 'ada', '--role', 'admin'], `${PASSWORD}\r\n`)).code).toBe(0);
      expect((await fetch(`${server.url}/api/v1/sessions`)).status).toBe(401);
      expect((await logIn(PASSWORD, 'ada')).status).toBe(401);
      const cookie = (await logIn('ada', PASSWORD)).headers.get('set-cookie').split(';')[0];
      await run(['user', 'password', 'ada'], 'a new password');
      expect((await fetch(`${server.url}/api/v1/sessions`, { headers: { cookie } })).status).toBe(401);
      expect((await run(['user', 'remove', 'ada'])).stderr).toMatch(/No user is left/);
      expect((await fetch(`${server.url}/api/v1/sessions`)).status).toBe(200);

      expect(server.output.stderr).toMatch(/a wrong name or password/);
      for (const text of [secret, PASSWORD, cookie.split('=')[1]])
        expect(server.output.stderr + listed).not.toContain(text);
    } finally {
      await server.stop();
    }
  });

  it.each([
    [['user', 'add', 'ada', '--role', 'king'], PASSWORD, /viewer, engineer, gm, admin/],
    [['user', 'add', 'ada', '--role', 'gm'], '', /expected a password on standard input/],
    [['user', 'add', 'ada', '--role', 'gm'], 'short', /8 to 1024 characters/],
    [['user', 'add', 'token:x', '--role', 'gm'], PASSWORD, /name must start with/],
    [['user', 'role', 'nobody', 'gm'], '', /there is no user "nobody"/],
  ])('refuse %j', async (args, input, message) => {
    const result = await runCli([...args, '--data', temporaryFolder()], { input });
    expect(result).toEqual({ code: 2, stdout: '', stderr: expect.stringMatching(message) });
  });
});
