import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { failingServer, mcpServer, stdioServerPath, workspace } from '../support/cli.ts';

const TOKEN = 'correct-horse-battery';
const headers = (value) => `"headers": { "Authorization": "Bearer ${value}" }`;

const CONFIGS = {
  'Claude Code': [
    '.mcp.json',
    `{"mcpServers": {"docs": {"type": "http", "url": "\${UNSET:-URL}", ${headers('${TOKEN}')}}}}`,
  ],
  'Claude Code, a project in the home file': [
    'home/.claude.json',
    `{"numStartups": 3, "projects": {"/a": {}, "/b": {"mcpServers": {"docs": {"url": "URL", ${headers(TOKEN)}}}}}}`,
  ],
  'Claude Desktop': [
    'claude_desktop_config.json',
    `{"mcpServers": {"docs": {"command": "npx", "env": {"AUTH": "Bearer ${TOKEN}"},
      "args": ["-y", "mcp-remote@latest", "--header", "Authorization:\${AUTH}", "URL", "--transport", "http-only"]}}}`,
  ],
  Cursor: ['.cursor/mcp.json', `{"mcpServers": {"docs": {"url": "URL", ${headers('${env:TOKEN}')}}}}`],
  'VS Code': [
    '.vscode/mcp.json',
    `// ours\n{"inputs": [{"type": "promptString", "id": "token"}], /* one */
      "servers": {"docs": {"type": "http", "url": "URL", ${headers('${input:token}')},},}}`,
  ],
  Windsurf: ['mcp_config.json', `{"mcpServers": {"docs": {"serverUrl": "URL", ${headers('${file:~/token}')}}}}`],
  'Gemini CLI': [
    '.gemini/settings.json',
    `{"mcpServers": {"docs": {"httpUrl": "URL", "url": "URL/old", ${headers('$TOKEN')}}} // mine\n}`,
  ],
  'Codex, a bearer variable': [
    'config.toml',
    '# mine\n[mcp_servers.docs]\nurl = "URL"\nbearer_token_env_var = "TOKEN"\n',
  ],
  'Codex, header variables': [
    'config.toml',
    '[mcp_servers.docs]\nurl = "URL"\nenv_http_headers = { Authorization = "BEARER" }\n[mcp_servers.off]\nurl = "URL"\nenabled = false',
  ],
  'mcp-lookout.yaml': [
    'mcp-lookout.yaml',
    `monitors:\n  - { name: docs, url: "URL", headers: { Authorization: "Bearer \${TOKEN}" } }
channels:\n  - { name: ops, type: webhook, url: "\${UNSET}" }\n`,
  ],
};

test.for(Object.keys(CONFIGS))('reads the config of %s, as Windows saves it too', async (client) => {
  const server = await mcpServer({ token: TOKEN });
  const { cli, write } = workspace();
  write('home/token', `${TOKEN}\n`);
  const [path, template] = CONFIGS[client];
  const text = template.replaceAll('URL', server.url);
  const windows = `\ufeff${text.replaceAll('\n', '\r\n')}`;
  for (const content of [text, windows, Buffer.from(windows, 'utf16le')]) {
    const env = { TOKEN, BEARER: `Bearer ${TOKEN}` };
    const { code, json, all } = await cli(['check', '--from', write(path, content), '--json', '--verbose'], { env });
    expect(json()).toMatchObject([{ name: 'docs', endpoint: server.url, status: 'up' }]);
    expect(code).toBe(0);
    expect(all).not.toContain(TOKEN);
  }
});

test('leaves alone a dollar sign that the client would not expand', async () => {
  const server = await mcpServer();
  const { cli, write } = workspace();
  write('.mcp.json', { mcpServers: { a: { url: server.url, headers: { 'X-Key': 'pa$HOME' } } } });
  write('config.toml', `[mcp_servers.b]\nurl = "${server.url}"\nhttp_headers = { X-Key = "co$HOME" }`);
  write('settings.json', { mcpServers: { c: { url: server.url, headers: { 'X-Key': 'pa$word' } } } });
  await cli(['check', '--from', '.mcp.json', '--from', 'config.toml', '--from', 'settings.json']);
  const sent = new Set(server.requests.map((request) => request.headers['x-key']));
  expect([...sent].sort()).toEqual(['co$HOME', 'pa$HOME', 'pa$word']);
});

test('reads a list of URLs with comments and names, from a file or standard input', async () => {
  const server = await mcpServer();
  const { cli, write } = workspace();
  const list = `# ours\r\n\r\n  ${server.url}  # main\r\nnamed=${server.url}?a=b\r\n${server.url}`;
  const host = `127.0.0.1:${server.port}`;
  for (const from of [write('urls.txt', list), '-']) {
    const { json } = await cli(['check', '--from', from, '--json'], { input: list });
    expect(json().map(({ name }) => name)).toEqual([host, 'named', `${host}-2`]);
  }
});

test('names an entry that cannot be used, and checks the others', async () => {
  const server = await mcpServer();
  const { cli, write } = workspace();
  const mcpServers = {
    unset: { url: server.url, headers: { Authorization: 'Bearer ${NO_SUCH}' } },
    empty: {},
    odd: { url: server.url, headers: ['a'] },
    good: { url: server.url, headers: { 'X-Entry': 'good' } },
  };
  const { code, json, stderr } = await cli(['check', '--json', '--from', write('.mcp.json', { mcpServers })]);
  const senders = new Set(server.requests.map((request) => request.headers['x-entry']));
  expect([code, json().map(({ name }) => name), [...senders]]).toEqual([2, ['good'], ['good']]);
  expect(stderr).toMatch(/unset: .*NO_SUCH is not set\n.*empty: .*neither url nor command\n.*odd: headers must be/);
});

test('checks a server without the header that VS Code would ask for', async () => {
  const server = await mcpServer({ token: TOKEN });
  const { cli, write } = workspace();
  write('mcp.json', { servers: { docs: { url: server.url, headers: { Authorization: 'Bearer ${input:api-key}' } } } });
  const { code, stderr } = await cli(['check', '--from', 'mcp.json']);
  expect([code, server.requests[0].headers.authorization]).toEqual([4, undefined]);
  expect(stderr).toContain('API_KEY');
});

test("runs a file's commands only when allowed, in its workspace", async () => {
  const server = await mcpServer();
  const { cli, write, dir } = workspace();
  write('app/.env', 'TOOLS=a,b,c\n');
  const local = {
    command: process.execPath,
    args: [stdioServerPath],
    env: { STARTED_FILE: 'started' },
    envFile: '${workspaceFolder}/.env',
  };
  const remote = { url: server.url, headersHelper: 'touch helped' };
  const args = ['check', '--json', '--from', write('app/.vscode/mcp.json', { servers: { local, remote } })];

  const skipped = await cli(args);
  expect([skipped.code, skipped.json().length, existsSync(join(dir, 'app/started'))]).toEqual([0, 1, false]);
  expect(skipped.stderr).toMatch(/skipped local: .*--allow-stdio/);

  const allowed = await cli([...args, '--allow-stdio']);
  expect(allowed.json()[0]).toMatchObject({ name: 'local', status: 'up', toolCount: 3 });
  expect(['app/started', 'app/helped', 'helped'].map((path) => existsSync(join(dir, path)))).toEqual([
    true,
    false,
    false,
  ]);
});

test("prints no token from a config's URL", async () => {
  const server = await failingServer(404);
  const { cli, write } = workspace();
  const mcpServers = {
    variable: { url: `${server.origin}/\${KEY}/mcp?k=in-the-query` },
    literal: { url: `${server.origin}/s/Zm9vYmFy0YmF6cXV4/mcp` },
  };
  write('.mcp.json', { mcpServers });
  for (const flags of [['--verbose'], ['--json']]) {
    const { all } = await cli(['check', '--from', '.mcp.json', ...flags], { env: { KEY: 'plain-words' } });
    expect(all).toContain(`${server.origin}/***/mcp`);
    expect(all).not.toMatch(/plain-words|in-the-query|Zm9vYmFy/);
  }
});

test("does not spread one typed header over a config's origins", async () => {
  const [a, b] = await Promise.all([mcpServer(), mcpServer()]);
  const { cli, write } = workspace();
  write('.mcp.json', { mcpServers: { a: { url: a.url }, b: { url: b.url } } });
  const { code, stderr } = await cli(['check', '--from', '.mcp.json', '-H', 'Authorization: Bearer mine']);
  expect([code, a.requests, b.requests]).toEqual([2, [], []]);
  expect(stderr).toContain('several origins');
});

test('checks a monitor as the service would', async () => {
  const [open, locked] = await Promise.all([mcpServer(), mcpServer({ token: TOKEN })]);
  const { cli, write } = workspace();
  const yaml = (monitors) => write('mcp-lookout.yaml', { monitors });
  const calm = [
    { name: 'a', url: locked.url, expect_auth: true },
    { name: 'b', url: open.url, paused: true },
  ];
  expect([(await cli(['check', '--from', yaml(calm)])).code, open.requests]).toEqual([0, []]);
  expect((await cli(['check', '--from', yaml([{ url: open.url, expected_tools: ['gone'] }])])).stdout).toContain(
    'mcp_missing_tools',
  );
});

test.for(
  [
    ['a.json', '{\n"mcpServers": {"a": {"url": topsecret}}}', 'a.json:2: not valid JSON'],
    ['a.json', '', 'a.json is empty'],
    ['a.json', '```json\n{}\n```', 'remove the Markdown code fence'],
    ['a.json', '{“topsecret”: 1}', 'straight double quotes'],
    ['a.json', '{"name": "topsecret"}', 'lists no servers'],
    ['a.json', '['.repeat(100_000), 'nested too deeply'],
    ['a.toml', '[mcp_servers.a]\nurl = topsecret', 'a.toml:2:'],
    ['a.yaml', 'monitors:\n  - name: topsecret\n', 'a.yaml:2:'],
    ['a.env', '\nTOKEN=topsecret.invalid', 'a.env:2: This is not a URL'],
    ['a.txt', 'http://127.0.0.1:1/a,http://127.0.0.1:1/b', 'a.txt:1: Give one URL a line'],
    ['a.txt', '# nothing yet\n', 'lists no servers'],
  ].map(([path, content, cause]) => ({ path, content, cause })),
)('refuses a bad file: $cause', async ({ path, content, cause }) => {
  const { cli, write } = workspace();
  const { code, stderr } = await cli(['check', '--from', write(path, content)]);
  expect(code).toBe(2);
  expect(stderr).toContain(cause);
  expect(stderr).not.toContain('topsecret');
});

test('a list may have commas at the ends of lines, and spaces around =', async () => {
  const { url } = await mcpServer();
  const { cli, write } = workspace();
  const { json } = await cli(['check', '--json', '--from', write('a.txt', `"${url}",\n${url};\ndocs = ${url}\n`)]);
  expect(json()).toMatchObject([{ endpoint: url }, { endpoint: url }, { endpoint: url, name: 'docs' }]);
});

test('says that a config names a server twice, and checks the one that its client would use', async () => {
  const { url } = await mcpServer();
  const { cli, write } = workspace();
  const config = `{"mcpServers": {"a": {"url": "${url}/old"}, "a": {"url": "${url}"}}, "projects": {"/p": {"mcpServers": {"a": {"url": "${url}"}}}}}`;
  const { json, stderr } = await cli(['check', '--json', '--from', write('a.json', config)]);
  expect(json()).toMatchObject([{ endpoint: url }]);
  expect(stderr).toBe('note a.json has two servers named a; only the last counts\n');
});
