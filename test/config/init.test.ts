import { expect, test } from 'vitest';
import { mcpServer, workspace } from '../support/cli.ts';
import { parseConfig } from '../support/config.ts';

const SECRETS = ['sk-live-4eC39HqLyjWD', 'hunter2', 'Zx81kQ0pLm2Vb7Tn4Yc9Rw3E', 'plainpass', 'fallback-secret'];

test('init gathers the remote servers of every client, with references for their secrets', async () => {
  const { write, cli, read } = workspace();
  const docs = { url: 'https://docs.example.com/mcp', headers: { Authorization: `Bearer ${SECRETS[0]}` } };
  write('.mcp.json', {
    mcpServers: {
      docs,
      files: { command: 'npx', args: ['files'], env: { KEY: SECRETS[1] } },
      zap: { url: `https://zap.example.com/s/${SECRETS[2]}/mcp?api_key=${SECRETS[1]}&toolsets=repos,issues` },
      base: {
        url: '${BASE:-https://base.example.com}/mcp?key=${BASE_KEY}',
        headers: { 'X-Api-Key': `\${DOCS_TOKEN:-${SECRETS[4]}}`, 'User-Agent': 'agent/1' },
      },
    },
  });
  write('home/.cursor/mcp.json', {
    mcpServers: { same: docs, docs: { url: 'https://other.example.com/mcp', headers: { 'X-Pass': SECRETS[3] } } },
  });
  write('.vscode/mcp.json', {
    servers: { '1 wiki': { url: docs.url, headers: { Authorization: 'Bearer ${input:wiki-key}' } } },
  });
  write(
    'home/.codex/config.toml',
    '[mcp_servers.codex]\nurl = "https://c.example.com"\nbearer_token_env_var = "C_TOKEN"',
  );
  write('home/.gemini/settings.json', '{ broken');

  const { code, all } = await cli(['init', '--no-check']);
  const text = read('mcp-lookout.yaml');
  expect(code).toBe(0);
  for (const secret of SECRETS) expect(text + all).not.toContain(secret);
  expect(all).toMatch(/skipped files .* local command/);
  expect(all).toMatch(/skipped .*settings.json/);

  const listed = [...all.matchAll(/^ {2}([A-Z_\d]+) /gm)].map(([, name]) => name);
  const { monitors } = parseConfig(
    text,
    'f.yaml',
    Object.fromEntries(listed.map((name) => [name, name.toLowerCase()])),
  );
  expect(monitors.map(({ name, url, headers }) => [name, url, headers])).toEqual([
    ['docs', docs.url, { Authorization: 'Bearer docs_token_2' }],
    ['zap', 'https://zap.example.com/s/zap_path_token/mcp?api_key=zap_api_key&toolsets=repos,issues', undefined],
    ['base', 'https://base.example.com/mcp?key=base_key', { 'X-Api-Key': 'docs_token', 'User-Agent': 'agent/1' }],
    ['1 wiki', docs.url, { Authorization: 'Bearer wiki_key' }],
    ['docs-2', 'https://other.example.com/mcp', { 'X-Pass': 'docs_2_pass' }],
    ['codex', 'https://c.example.com', { Authorization: 'Bearer c_token' }],
  ]);
});

test('init keeps an authorization challenge or a redirect from looking like an outage, and sends no credential', async () => {
  const { write, cli } = workspace();
  const [open, closed, keyed] = [await mcpServer(), await mcpServer({ token: 't' }), await mcpServer()];
  const moved = await mcpServer({ intercept: (call) => call.send(307, '', { location: open.url }) });
  const servers = { open, closed, moved, keyed };
  const entries = Object.entries(servers).map(([name, { url }]) => [
    name,
    { url, headers: name === 'keyed' ? { A: 'b' } : {} },
  ]);
  write('client.json', { mcpServers: Object.fromEntries(entries) });

  const { stdout, stderr } = await cli(['init', '--from', 'client.json', '--output', '-']);
  const { monitors } = parseConfig(stdout, 'f.yaml', { KEYED_A: 'b' });
  expect(monitors.map((monitor) => [monitor.expect_auth, monitor.follow_redirects])).toEqual([
    [undefined, undefined],
    [true, undefined],
    [undefined, true],
    [undefined, undefined],
  ]);
  expect(keyed.requests).toEqual([]);
  expect(stderr).toContain('--allow-private');
  const { stderr: steps } = await cli(['init', '--from', 'client.json', '--no-check']);
  expect(steps).toContain('mcp-lookout serve --config mcp-lookout.yaml --allow-private 127.0.0.1\n');
});

test('init says which range to allow for a host name, and quotes the path that it wrote', async () => {
  const { cli, write } = workspace();
  write('client.json', { mcpServers: { wiki: { url: 'http://wiki.internal/mcp' } } });
  const { stderr } = await cli(['init', '--from', 'client.json', '--no-check', '--output', 'my config.yaml']);
  expect(stderr).toContain('To reach wiki, serve needs --allow-private RANGE.\nIn place of RANGE, give the addresses');
  expect(stderr).toContain("mcp-lookout serve --config 'my config.yaml' --allow-private RANGE\n");
});

test('init writes a starting point when it finds nothing, and replaces no file unasked', async () => {
  const { write, cli, read } = workspace();
  expect((await cli(['init'])).stderr).toContain('no remote server was found');
  expect(parseConfig(read('mcp-lookout.yaml'), 'f.yaml', {}).monitors).toEqual([]);
  write('mcp-lookout.yaml', 'mine');
  expect(await cli(['init'])).toMatchObject({ code: 2, stderr: expect.stringContaining('--force') });
  expect(await cli(['init', '--force', '--from', 'missing.json'])).toMatchObject({ code: 2 });
  expect(read('mcp-lookout.yaml')).toBe('mine');
  expect((await cli(['init', '--force'])).code).toBe(0);
});

test('init reads opencode and Zed, and refuses a named file whose layout it does not know', async () => {
  const { write, cli } = workspace();
  const headers = { Authorization: 'Bearer {env:DOCS}', 'X-Key': '<YOUR_KEY>', 'X-Org': '{file:org}' };
  write('opencode.json', { mcp: { docs: { type: 'remote', url: 'https://docs.example.com/mcp', headers } } });
  write('.zed/settings.json', { theme: 'One' });
  write('home/.config/zed/settings.json', { context_servers: { wiki: { url: 'https://wiki.example.com/mcp' } } });
  const { stdout, stderr } = await cli(['init', '--no-check', '--output', '-']);
  expect(stdout).toMatch(/name: docs.*Authorization: Bearer \$\{DOCS\}\n +X-Key: \$\{DOCS_KEY\}.*name: wiki/s);
  expect(stdout).toMatch(/X-Org: \$\{file:\/.+\/org\}/);
  expect(stderr).not.toContain('skipped');
  const refused = await cli(['init', '--from', '.zed/settings.json']);
  expect([refused.code, refused.stderr]).toEqual([2, expect.stringContaining('no servers in a known layout')]);
});
