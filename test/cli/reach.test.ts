// Servers under a private authority, with mutual TLS, behind a proxy, and on stdio.
import { expect, test } from 'vitest';
import { mcpServer, stdioServerPath, workspace } from '../support/cli.ts';
import { SAMPLE_TOOLS } from '../support/mcp-server.ts';
import { startProxy } from '../support/proxy.ts';
import { createAuthority } from '../support/tls.ts';

async function mutualTls() {
  const [space, authority] = [workspace(), await createAuthority()];
  const [own, client] = [await authority.issue(), await authority.issue()];
  const server = await mcpServer({ tls: { ...own, ca: authority.cert, requestCert: true, rejectUnauthorized: true } });
  const files = { 'ca.pem': authority.cert, 'cert.pem': client.cert, 'key.pem': client.key, 'other.pem': own.key };
  for (const [name, text] of Object.entries(files)) space.write(name, text);
  space.write('both.pem', `\ufeff${client.cert}\n${client.key}`.replace(/\r?\n/g, '\r\n'));
  return { ...space, server, flags: ['--ca', 'ca.pem', '--cert', 'cert.pem', '--key', 'key.pem'] };
}

test('check, lock, verify and diff reach a server that wants a client certificate', async () => {
  const { cli, write, server, flags } = await mutualTls();
  expect((await cli(['check', server.url, '--ca', 'ca.pem'])).code).toBe(3);
  expect((await cli(['lock', server.url, ...flags])).code).toBe(0);
  const env = { LOOKOUT_KEY: 'an-api-key' };
  const runs = await Promise.all([
    cli(['check', server.url, ...flags]),
    cli(['diff', write('tools.json', SAMPLE_TOOLS), server.url, ...flags]),
    cli(['verify', ...flags], { env }),
    cli(['verify', '--ca', 'ca.pem', '--cert', 'both.pem'], { env }),
  ]);
  expect(runs.map(({ code, stderr }) => [code, stderr])).toEqual(runs.map(() => [0, '']));
});

test('login reaches it too', async () => {
  const { cli, server, flags } = await mutualTls();
  await cli(['login', server.url, '--no-browser', ...flags]);
  expect(server.calls()).toContain('tools/list');
});

test('each command reaches a server whose name only the proxy knows', async () => {
  const [{ cli, write }, authority, proxy] = [workspace(), await createAuthority(), await startProxy()];
  const server = await mcpServer({ tls: await authority.issue({ hosts: ['internal.test'] }) });
  const url = `https://internal.test:${server.port}/mcp`;
  const ca = write('ca.pem', authority.cert);
  const run = (...args) => cli([...args, '--ca', ca], { env: { HTTPS_PROXY: proxy.url } });
  for (const args of [['check', url], ['lock', url], ['verify'], ['diff', write('tools.json', SAMPLE_TOOLS), url]]) {
    expect([args[0], (await run(...args)).code]).toEqual([args[0], 0]);
  }
  expect((await run('connect', url, '--json')).json()).toMatchObject([{ status: 'up' }]);
  server.requests.length = 0;
  await run('login', url, '--no-browser');
  expect(server.calls()).toContain('tools/list');
});

test('a TLS file that cannot be used is named before any connection', async () => {
  const { cli, server } = await mutualTls();
  const cases = [
    [['--ca', 'key.pem'], 'key.pem holds no certificate'],
    [['--cert', 'cert.pem'], '--cert needs --key'],
    [['--key', 'key.pem'], '--key needs --cert'],
    [['--cert', 'cert.pem', '--key', 'other.pem'], 'does not belong'],
  ];
  for (const [flags, cause] of cases) {
    expect(await cli(['check', server.url, ...flags])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(cause),
    });
  }
  expect(server.connections()).toBe(0);
});

test('diff takes a command as its later side', async () => {
  const { cli, write } = workspace();
  const command = ['--', process.execPath, stdioServerPath];
  write(
    'before.json',
    (await cli(['check', '--json', '--tools', ...command], { env: { TOOLS: 'search,fetch' } })).stdout,
  );
  const { code, json } = await cli(['diff', 'before.json', '--json', ...command]);
  expect([code, json()[0].removed]).toEqual([1, ['fetch']]);
  expect((await cli(['diff', 'before.json', 'before.json', ...command])).stderr).toContain('two sides');
});

test('check shows prompts, resources and instructions, and what a failing server said', async () => {
  const { cli } = workspace();
  const server = await mcpServer({ instructions: 'Search first.\nThen fetch.', prompts: [{ name: 'triage' }] });
  expect((await cli(['check', server.url])).stdout).toMatch(/Prompts +1: triage\n +Instructions +Search first\. Then/);
  expect((await cli(['check', server.url, '--tools'])).stdout).toContain(
    'Instructions\n  Search first.\n  Then fetch.',
  );
  const died = await cli(['check', '--', process.execPath, '-e', "console.error('No such module'); process.exit(1)"]);
  expect(died.stdout).toMatch(/The server said: .*No such module/);
});
