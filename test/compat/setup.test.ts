import { execFileSync } from 'node:child_process';
import { parse as parseToml } from 'smol-toml';
import { expect, onTestFinished, test } from 'vitest';
import { connect } from '../../src/hosts/node/library.ts';
import { mcpServer, runProgram } from '../support/cli.ts';
import { SAMPLE_TOOLS } from '../support/mcp-server.ts';
import { findProgram, need, projectRoot } from '../support/needs.ts';
import { startSdkServer } from '../support/sdk-servers.ts';
import { oauthServer } from '../support/wild/authorization.ts';

const AWKWARD_PATH = "/it's/$(id);a&b|c!*[x]/mcp";
const named = (name) => ({
  era: 'handshake',
  edit: (result) => (result.serverInfo ? { ...result, serverInfo: { name, version: '1' } } : result),
});
const setupsOf = async (url) => Object.fromEntries((await connect(url)).clients.map((client) => [client.id, client]));

/** The words that a shell hands to the client's program. */
function shellWords(command) {
  const stubs = ['claude', 'codex', 'gemini'].map((name) => `${name}() { printf '%s\\n' "$@"; }`).join('\n');
  return execFileSync('/bin/sh', ['-c', `${stubs}\n${command}`], { env: { MCP_TOKEN: 'a b' }, encoding: 'utf8' })
    .trimEnd()
    .split('\n');
}

test.for([
  ['My "Server" $(id); `id` \'x\'\n[a]', 'my-server-id-id-x-a'],
  ['--help', 'help'],
  ['__proto__', 'proto'],
  ['Café Büro', 'cafe-buro'],
  ['日本語', 'server'],
  ['io.github.someone/a-very-long-name', 'io-github-someone-a'],
])('a server called %j is added as %s', async ([name, label]) => {
  const url = (await mcpServer(named(name))).origin + AWKWARD_PATH;
  const by = await setupsOf(url);
  expect(shellWords(by['claude-code'].setup)).toEqual(['mcp', 'add', '--transport', 'http', label, url]);
  expect(shellWords(by['gemini-cli'].setup)).toEqual(['mcp', 'add', '--transport', 'http', label, url]);
  expect(shellWords(by.codex.setup)).toEqual(['mcp', 'add', label, '--url', url]);
  expect(JSON.parse(by.cursor.setup)).toEqual({ mcpServers: { [label]: { url } } });
  expect(JSON.parse(by.vscode.setup)).toEqual({ servers: { [label]: { type: 'http', url } } });
  expect(JSON.parse(by.windsurf.setup)).toEqual({ mcpServers: { [label]: { serverUrl: url } } });
  expect(JSON.parse(by['openai-api'].setup)).toEqual({ type: 'mcp', server_label: label, server_url: url });
});

test('a token comes from the environment', async () => {
  const url = (await mcpServer({ token: 'secret' })).origin + AWKWARD_PATH;
  const by = await setupsOf(url);
  expect(shellWords(by['claude-code'].setup).slice(-2)).toEqual(['--header', 'Authorization: Bearer a b']);
  expect(parseToml(by.codex.setup)).toEqual({ mcp_servers: { server: { url, bearer_token_env_var: 'MCP_TOKEN' } } });
  expect(JSON.parse(by.cursor.setup).mcpServers.server.headers.Authorization).toMatch(/^Bearer \$\{env:MCP_TOKEN}$/);
});

test('OAuth is set up by the route that each client has', async () => {
  const server = await oauthServer((origin) => ({
    '/.well-known/oauth-authorization-server': { issuer: origin, client_id_metadata_document_supported: true },
  }))();
  onTestFinished(() => server.close());
  const by = await setupsOf(server.url);
  expect([by['claude-code'].signIn, by.codex.signIn, by['openai-api'].signIn]).toEqual(['cimd', 'client_id', 'token']);
  expect(shellWords(by.codex.setup).slice(-5)).toEqual([
    '--oauth-client-id',
    'YOUR_CLIENT_ID',
    'mcp',
    'login',
    'server',
  ]);
  expect(JSON.parse(by.cursor.setup).mcpServers.server.auth).toEqual({ CLIENT_ID: 'YOUR_CLIENT_ID' });
  const { redirectUri } = JSON.parse(by['gemini-cli'].setup).mcpServers.server.oauth;
  expect(redirectUri).toMatch(/^http:\/\/localhost:\d+\/oauth\/callback$/);
  expect(by['gemini-cli'].setupHint).toContain(redirectUri);
});

test('a query string shows nowhere, and the setup says where it goes', async () => {
  const { url } = await mcpServer();
  const result = await connect(`${url}?key=sk-first&sk-second`);
  expect(JSON.stringify(result)).not.toMatch(/sk-first|sk-second/);
  for (const { setup, reasons } of result.clients) {
    expect(setup).toContain(`${url}?YOUR_QUERY`);
    expect(reasons.map(({ rule }) => rule)).toContain('query');
  }
});

const SERVERS = {
  pages: () => mcpServer({ era: 'handshake', pageSize: 1 }),
  token: () => mcpServer({ era: 'handshake', token: 'secret' }),
  stateless: () => mcpServer({ era: 'stateless' }),
  async sse() {
    const server = await startSdkServer('v1-sse');
    onTestFinished(() => server.close());
    return server;
  },
};

test.for([
  ['typescript-sdk-1', 'pages'],
  ['typescript-sdk-1', 'token'],
  ['typescript-sdk-1', 'sse'],
  ['typescript-sdk-2', 'stateless'],
  ['typescript-sdk-2', 'sse'],
])('the snippet for %s runs, and lists the tools (%s)', async ([id, kind]) => {
  const { origin, url } = await SERVERS[kind]();
  const { setup } = (await setupsOf(origin ? origin + AWKWARD_PATH : url))[id];
  const program = `${setup}\nconsole.log(tools.map(({ name }) => name).join());\nawait client.close();`;
  const ran = await runProgram(process.execPath, ['--input-type=module'], {
    input: program,
    cwd: projectRoot,
    env: { MCP_TOKEN: 'secret' },
  });
  expect(ran.all.trim()).toBe(SAMPLE_TOOLS.map(({ name }) => name).join());
});

test.for(Object.keys(SERVERS))('the Python snippet parses, and holds the URL (%s)', async (kind, context) => {
  const python = need(context, findProgram('python3'), 'python3');
  const server = await SERVERS[kind]();
  const url = server.origin ? server.origin + AWKWARD_PATH : server.url;
  const listStrings =
    'import ast, sys\nfor n in ast.walk(ast.parse(sys.stdin.read())): isinstance(n, ast.Constant) and print(n.value)';
  const { stdout } = await runProgram(python, ['-c', listStrings], {
    input: (await setupsOf(url))['python-sdk'].setup,
  });
  expect(stdout.split('\n')).toContain(url);
});
