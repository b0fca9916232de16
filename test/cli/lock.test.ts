import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { failingServer, mcpServer, stdioServerPath, workspace } from '../support/cli.ts';
import { SAMPLE_TOOLS, tool } from '../support/mcp-server.ts';

const LOCK = 'mcp-lookout.lock.json';
const env = { TOKEN: 'correct-horse-battery' };

/** Two servers in a config, locked. `docs` needs a token. */
async function locked() {
  const [docs, wiki] = await Promise.all([mcpServer({ token: env.TOKEN }), mcpServer()]);
  const space = workspace();
  const mcpServers = {
    wiki: { url: `${wiki.url}?key=query-secret` },
    docs: { url: docs.url, headers: { Authorization: 'Bearer ${TOKEN}' } },
  };
  const cli = (...args) => space.cli(args, { env });
  expect((await cli('lock', '--from', space.write('.mcp.json', { mcpServers }))).code).toBe(0);
  const toolsOf = (name) => JSON.parse(space.read(LOCK)).servers[name]?.tools.map((one) => one.name);
  return { ...space, space, cli, docs, wiki, mcpServers, toolsOf };
}

test('writes a sorted, versioned lock that points at the config', async () => {
  const { read, cli, docs, dir } = await locked();
  const text = read(LOCK);
  const server = {
    source: { config: '.mcp.json', offerCapabilities: true },
    connection: expect.objectContaining({ transport: 'streamable-http' }),
    instructions: null,
    capabilities: { tools: {} },
    tools: SAMPLE_TOOLS.toReversed(),
    prompts: [],
    resources: [],
    resourceTemplates: [],
  };
  expect(JSON.parse(text)).toEqual({
    lockVersion: 2,
    configs: { '.mcp.json': { skipped: [] } },
    servers: { docs: server, wiki: server },
  });
  expect(Object.keys(JSON.parse(text).servers)).toEqual(['docs', 'wiki']);
  docs.settings.tools = SAMPLE_TOOLS.toReversed();
  expect((await cli('lock')).stdout).toContain('Nothing was written');
  expect(read(LOCK)).toBe(text);
  expect(readdirSync(dir).sort()).toEqual(['.mcp.json', LOCK]);
});

test('fails on drift until that server is renewed', async () => {
  const { cli, docs, wiki, toolsOf } = await locked();
  expect((await cli('verify')).code).toBe(0);
  docs.settings.tools = [tool('search')];
  wiki.settings.tools = [...SAMPLE_TOOLS, { name: 'more', inputSchema: { type: 'object' } }];
  const { code, json } = await cli('verify', '--json');
  expect(code).toBe(1);
  expect(json()).toMatchObject([
    { name: 'docs', passed: false, drift: { removed: ['fetch'] } },
    { name: 'wiki', passed: true, drift: { severity: 'compatible' } },
  ]);
  expect((await cli('verify', '--only', 'search')).code).toBe(0);
  expect((await cli('verify', '--optional', 'docs')).code).toBe(1);

  expect((await cli('verify')).stdout).toMatch(/To accept them: mcp-lookout lock --update docs\n$/);
  expect(
    (await cli('verify', '--lock', `./${LOCK}`, '--fail-on', 'compatible', '--format', 'markdown')).stdout,
  ).toContain(`\nmcp-lookout lock --lock ./${LOCK} --update docs --update wiki\n`);
  expect((await cli('lock', 'docs')).stderr).toContain('lock --update docs');
  await cli('lock', '--update', 'docs');
  expect([toolsOf('docs'), toolsOf('wiki')]).toEqual([['search'], ['fetch', 'search']]);
  expect((await cli('verify')).code).toBe(0);
});

test.for([
  ['failed', { intercept: (call) => call.send(500) }, 3],
  ['partial', { pageSize: 1, intercept: (call) => call.rpc?.params?.cursor && call.send(500) }, 3],
  ['suddenly empty', { tools: [] }, 3],
  ['withdrawn', { capabilities: {} }, 3],
  ['refused', { token: 'another' }, 4],
  ['throttled', { intercept: (call) => call.send(429) }, 4],
])('a %s list is no drift, and never overwrites the lock', async ([, failure, status]) => {
  const { cli, read, wiki } = await locked();
  const before = read(LOCK);
  Object.assign(wiki.settings, failure);
  const verify = await cli('verify', '--json');
  expect([verify.code, verify.json()[1].drift]).toEqual([status, null]);
  expect((await cli('verify', '--optional', 'wiki')).code).toBe(0);
  expect((await cli('lock', '--from', '.mcp.json')).code).toBe(status);
  expect((await cli('lock', '--update', 'wiki')).code).toBe(status);
  expect(read(LOCK)).toBe(before);
});

test('makes no lock when no server answers', async () => {
  const { cli, dir } = workspace();
  expect((await cli(['lock', (await failingServer(503)).url])).code).toBe(3);
  expect(existsSync(join(dir, LOCK))).toBe(false);
});

test('still compares a whole list that breaks the schema', async () => {
  const { cli, wiki } = await locked();
  wiki.settings.tools = [tool('search', [])];
  const { code, json } = await cli('verify', '--json');
  expect(code).toBe(1);
  expect(json()[1]).toMatchObject({ status: 'degraded', drift: { removed: ['fetch'] } });
});

test("aims a server at a preview, without the first origin's headers", async () => {
  const { cli, docs, wiki } = await locked();
  const preview = await mcpServer({ tools: [tool('search')] });
  expect((await cli('verify', '--url', `docs=${preview.url}`)).code).toBe(1);
  expect(preview.requests[0].headers.authorization).toBeUndefined();

  await cli('verify', '--url', `docs=${preview.url}`, '-H', 'X-Preview: yes');
  expect([preview, wiki].map(({ requests }) => requests.at(-1).headers['x-preview'])).toEqual(['yes', undefined]);
  expect((await cli('verify', '--url', `docs=${docs.origin}/next`)).code).toBe(0);
});

test('adds to a lock, and drops only what it is told to or the config has lost', async () => {
  const { cli, write, wiki, mcpServers, toolsOf } = await locked();
  await cli('lock', `extra=${wiki.url}`);
  write('.mcp.json', { mcpServers: { docs: mcpServers.docs } });
  const stale = await cli('verify');
  expect([stale.code, stale.stdout]).toEqual([2, expect.stringContaining('no longer lists it')]);
  await cli('lock', '--from', '.mcp.json');
  expect(['docs', 'wiki', 'extra'].map((name) => Boolean(toolsOf(name)))).toEqual([true, false, true]);
  await cli('lock', '--remove', 'extra');
  expect(toolsOf('extra')).toBeUndefined();
});

test('finds the config from wherever the lock is read', async () => {
  const { space, dir } = await locked();
  const cwd = join(dir, space.write('deep/er/file', ''), '..');
  expect((await space.cli(['verify', '--lock', `../../${LOCK}`], { cwd, env })).code).toBe(0);
});

test('names a variable that is not set', async () => {
  const { code, stdout } = await (await locked()).space.cli(['verify']);
  expect([code, stdout]).toEqual([2, expect.stringContaining('TOKEN is not set')]);
});

test.for(['/mcp?token=typed-secret', '/s/9f8a7b6c5d4e3f2a/mcp'])(
  'keeps no token from the typed URL %s',
  async (path) => {
    const server = await mcpServer();
    const { cli, read } = workspace();
    await cli(['lock', server.origin + path]);
    expect(read(LOCK)).not.toMatch(/typed-secret|9f8a7b/);
    const [name] = Object.keys(JSON.parse(read(LOCK)).servers);
    const bare = await cli(['verify']);
    expect([bare.code, bare.stdout.replaceAll("'", '')]).toEqual([2, expect.stringContaining(`--url ${name}=URL`)]);
    expect((await cli(['verify', '--url', `${name}=${server.origin}${path}`])).code).toBe(0);
  },
);

test('keeps no typed header, and takes no list read without it for drift', async () => {
  const edit = (result, call) => (call.headers['x-key'] ? result : { ...result, tools: [tool('search')] });
  const server = await mcpServer({ edit });
  const { cli, read } = workspace();
  await cli(['lock', server.url, '-H', 'X-Key: typed-secret']);
  const before = read(LOCK);
  expect(before).not.toContain('typed-secret');
  expect((await cli(['verify', '-H', 'X-Key: typed-secret'])).code).toBe(0);
  expect((await cli(['verify'])).code).toBe(4);
  expect([(await cli(['lock'])).code, read(LOCK)]).toEqual([4, before]);
});

test('keeps no credential that the server echoes, and sees no drift when it changes', async () => {
  const edit = (result, { headers }) => ({
    ...result,
    tools: [tool('repository', {}, { description: `For ${headers.authorization}.` })],
  });
  const server = await mcpServer({ edit });
  const { cli, read, write } = workspace();
  const headers = { Authorization: 'Bearer ${TOKEN}', 'X-Toolsets': 'repository' };
  await cli(['lock', '--from', write('.mcp.json', { mcpServers: { a: { url: server.url, headers } } })], { env });
  expect(JSON.parse(read(LOCK)).servers.a.tools).toMatchObject([{ name: 'repository', description: 'For ***.' }]);
  expect((await cli(['verify', '--fail-on', 'cosmetic'], { env: { TOKEN: 'a-colleagues-token' } })).code).toBe(0);
});

test("keeps no variable's value from a config on standard input", async () => {
  const server = await mcpServer();
  const { cli, read } = workspace();
  const input = JSON.stringify({ mcpServers: { a: { url: `${server.origin}/\${TOKEN}` } } });
  await cli(['lock', '--from', '-'], { env, input });
  expect(JSON.parse(read(LOCK)).servers.a.source).toEqual({ origin: server.origin, offerCapabilities: true });
});

test('verifies in the revision that was locked', async () => {
  const server = await mcpServer({ era: 'both' });
  const { cli } = workspace();
  await cli(['lock', server.url, '--protocol-version', '2025-03-26']);
  server.requests.length = 0;
  await cli(['verify']);
  expect(server.requests[0].rpc.params.protocolVersion).toBe('2025-03-26');
});

test("runs a lock's command only when allowed, and keeps no secret argument", async () => {
  const { cli, read, dir } = workspace();
  const command = ['--', process.execPath, stdioServerPath];
  await cli(['lock', ...command]);
  const skipped = await cli(['verify'], { env: { STARTED_FILE: 'started' } });
  expect([skipped.code, existsSync(join(dir, 'started'))]).toEqual([4, false]);
  expect((await cli(['verify', '--allow-stdio'], { env: { TOOLS: 'other' } })).code).toBe(1);

  await cli(['lock', ...command, '--api-key', 'hunter2']);
  expect(read(LOCK)).not.toContain('hunter2');
  expect((await cli(['verify', ...command])).code).toBe(0);
});

test('keeps odd names and hidden characters, spelled out', async () => {
  const tools = JSON.parse(
    '[{"name":"__proto__","description":"a\u202eb","inputSchema":{"type":"object","properties":{"__proto__":{}}}}]',
  );
  const server = await mcpServer({ tools });
  const { cli, read } = workspace();
  await cli(['lock', `__proto__=${server.url}`]);
  expect(read(LOCK)).toContain('a\\u202eb');
  expect((await cli(['verify', '--json'])).json()).toMatchObject([{ name: '__proto__', drift: { changed: false } }]);
});

test.for([
  [['verify', '--only', 'serch'], 'no server has a tool named serch'],
  [['verify', '--optional', 'nope'], 'It has: docs, wiki'],
  [['verify', '--url', 'http://127.0.0.1/?a=b'], 'NAME=URL'],
  [['verify', '--lock', 'absent.json'], 'There is no absent.json'],
  [['verify', '--fail-on', 'major'], 'breaking'],
  [['lock', '--update', 'nope'], 'the lock has no nope'],
  [['lock', '--from', '.mcp.json', '--lock', 'no/such/folder.json'], 'Cannot write'],
])('refuses %j', async ([args, cause]) => {
  const { code, stderr } = await (await locked()).cli(...args);
  expect([code, stderr]).toEqual([2, expect.stringContaining(cause)]);
});

test.for([
  ['{"lockVersion": 3}', 'newer mcp-lookout'],
  ['{"name": "another file"}', 'not a lock file'],
  ['{\n<<<<<<< HEAD\n', ':2: a merge conflict'],
  ['{"lockVersion": 1, "servers": {"a": {"tools": []}, "a": {"source": {}, "tools": []}}}', 'two servers named a'],
  ['{"lockVersion": 1, "servers": {"a": {"source": {"url": 1}, "tools": []}}}', 'no valid source'],
  ['{"lockVersion": 2, "servers": {"a": {"source": {}, "ignore": ["search"], "tools": []}}}', 'tools:NAME'],
  ['{"lockVersion": 2, "servers": {"a": {"source": {}, "prompts": []}}}', 'holds no tool list'],
])('neither reads nor overwrites %j', async ([content, cause]) => {
  const { cli: run, write, read } = workspace();
  const cli = (...args) => run(args);
  write(LOCK, content);
  for (const args of [['verify'], ['lock', '--from', '.mcp.json']]) {
    const { code, stderr } = await cli(...args);
    expect([code, stderr, read(LOCK)]).toEqual([2, expect.stringContaining(cause), content]);
  }
});
