import { describe, expect, test } from 'vitest';
import { CLIENT_IDS } from '../../src/compat/vocabulary.ts';
import { connect, InputError } from '../../src/hosts/node/library.ts';
import { failingServer, mcpServer, workspace } from '../support/cli.ts';
import { tool } from '../support/mcp-server.ts';
import { startService } from '../support/service.ts';

describe('the command', () => {
  test('fails the gate only for a client that was asked about', async () => {
    const { url } = await mcpServer({ era: 'both', tools: [tool('tag', { ids: { type: 'array' } })] });
    const { cli } = workspace();
    const everyone = await cli(['connect', url, '--json']);
    expect([everyone.code, everyone.json()[0].clients.map(({ id }) => id)]).toEqual([1, CLIENT_IDS]);

    const failing = await cli(['connect', url, '--client', 'vscode']);
    expect(failing).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/fails {2}VS Code.*"tag".*Fix:.*Source code:/s),
    });
    const passing = await cli(['connect', url, '--client', 'Gemini-CLI,codex', '--client', 'codex']);
    expect(passing.code).toBe(0);
    expect(passing.stdout.match(/^\w+ mcp add .*/gm)).toEqual([
      `gemini mcp add --transport http sample ${url}`,
      `codex mcp add sample --url ${url}`,
    ]);
  });

  test('passes a healthy server on this machine', async () => {
    const { url } = await mcpServer({ era: 'both' });
    expect((await workspace().cli(['connect', url])).code).toBe(0);
  });

  test('exits as check does where no client is to blame', async () => {
    const { cli } = workspace();
    const exitFor = async (status) =>
      (await cli(['connect', (await failingServer(status)).url, '--client', 'cursor'])).code;
    expect(await Promise.all([500, 429, 401].map(exitFor))).toEqual([3, 4, 4]);
  });

  test('refuses an unknown client before it sends anything', async () => {
    const server = await mcpServer();
    const { code, stderr } = await workspace().cli(['connect', server.url, '--client', 'emacs']);
    expect([code, stderr, server.requests]).toEqual([2, expect.stringMatching(/"emacs".*claude-code/), []]);
  });

  test('prints neither a token nor a control code', async () => {
    const { url } = await mcpServer({ era: 'both', tools: [tool('\u001b[2Jname', { ids: { type: 'array' } })] });
    const { all } = await workspace().cli(['connect', `${url}?api_key=sk-0123456789abcdef`, '--verbose']);
    expect(all).toContain('[2Jname');
    expect(all).not.toContain('sk-0123');
    expect(all).not.toContain('\u001b');
  });
});

test('the library takes no calls and no empty list', async () => {
  const server = await mcpServer();
  for (const options of [{ calls: [{ tool: 'search' }] }, { clients: [] }, { clients: 'codex' }]) {
    await expect(connect(server.url, options)).rejects.toThrow(InputError);
  }
  expect(server.requests).toEqual([]);
});

describe('the service', () => {
  test('judges, counts the quota and stores nothing', async () => {
    const { url } = await mcpServer({ era: 'stateless' });
    const { signUp, service } = await startService();
    const { call } = await signUp({ plan: 'free' });
    const { status, body } = await call('POST', '/v1/connect', { url, client: 'codex' });
    expect([status, body]).toMatchObject([200, { status: 'up', clients: [{ id: 'codex', verdict: 'fails' }] }]);
    expect((await call('GET', `/v1/tools?url=${url}`)).status).toBe(404);
    expect(await service.db.first(service.db.query.selectFrom('endpoints').selectAll())).toBeFalsy();

    for (let used = 1; used < 20; used++) await call('POST', '/v1/connect', { url });
    expect((await call('POST', '/v1/connect', { url })).body.error.code).toBe('quota_exceeded');
  });

  test('refuses headers, an unknown client and a private address', async () => {
    const server = await mcpServer();
    const { request } = await startService();
    const errorFor = async (more) =>
      (await request('POST', '/v1/connect', { body: { url: server.url, ...more } })).body.error;
    expect(await errorFor({ headers: { a: 'b' } })).toMatchObject({ code: 'invalid_request' });
    expect(await errorFor({ client: 'emacs' })).toMatchObject({ message: expect.stringContaining('client') });
    expect(await errorFor({})).toMatchObject({ code: 'blocked_target' });
    expect(server.requests).toEqual([]);
  });
});
