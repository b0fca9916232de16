import { join } from 'node:path';
import { beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { findClientConfigs } from '../../src/cli/client-config/locations.ts';
import { clientCandidates } from '../../src/cli/targets/from-client.ts';
import { readText } from '../../src/hosts/node/files.ts';
import { workspace } from '../support/cli.ts';

const url = 'http://127.0.0.1:1/mcp';
const bearer = (value) => ({ Authorization: `Bearer ${value}` });

beforeEach(() => {
  vi.stubEnv('TOKEN', 'secret');
  vi.stubEnv('BLANK', ' ');
  for (const name of ['XDG_CONFIG_HOME', 'APPDATA', 'LOCALAPPDATA', 'CLAUDE_CONFIG_DIR', 'COPILOT_HOME'])
    vi.stubEnv(name, undefined);
  return () => vi.unstubAllEnvs();
});

/** Writes the files, and reads the first as a config. Nothing is connected to. */
async function read(files) {
  const { write, dir } = workspace();
  vi.stubEnv('HOME', join(dir, 'home'));
  const stderr = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  onTestFinished(() => stderr.mockRestore());
  const [path] = Object.entries(files).map(([name, content]) =>
    join(dir, write(name, typeof content === 'string' ? content : JSON.stringify(content).replaceAll('DIR', dir))),
  );
  const candidates = await clientCandidates(path, await readText(path), true);
  return { candidates, dir, notes: stderr.mock.calls.join('') };
}

const docs = { url, headers: bearer('${TOKEN}') };
const typed = { type: 'http', ...docs };

test.for(
  Object.entries({
    opencode: { 'opencode.json': { mcp: { docs: { type: 'remote', url, headers: bearer('{env:TOKEN}') } } } },
    'opencode, a file beside the config': {
      '.opencode/opencode.jsonc': { mcp: { docs: { type: 'remote', url, headers: bearer('{file:./token}') } } },
      '.opencode/token': 'secret\n',
    },
    'opencode, under another name': {
      'a.json': { mcp: { docs: { type: 'remote', url, headers: bearer('{env:TOKEN}') } } },
    },
    'opencode, through mcp-remote': {
      'opencode.json': {
        mcp: {
          docs: {
            type: 'local',
            command: ['npx', 'mcp-remote', url, '--header', 'Authorization:${A}'],
            environment: { A: 'Bearer {env:TOKEN}' },
          },
        },
      },
    },
    Zed: { '.zed/settings.json': { theme: 'One', context_servers: { docs: { url, headers: bearer('secret') } } } },
    Cline: {
      'cline_mcp_settings.json': {
        mcpServers: { docs: { transport: { type: 'streamableHttp', url, headers: bearer('${env:TOKEN}') } } },
      },
    },
    'Copilot CLI': {
      'mcp-config.json': { mcpServers: { docs: { type: 'http', url, headers: bearer('$TOKEN'), tools: ['*'] } } },
    },
    Devin: { '.devin/config.json': { mcpServers: { docs: { ...docs, transport: 'http' } } } },
    "a plugin's bare table": { '.mcp.json': { docs: typed } },
    "a plugin's manifest": { '.claude-plugin/plugin.json': { name: 'p', mcpServers: { docs: typed } } },
    "a plugin's manifest that names a file": {
      '.claude-plugin/plugin.json': { mcpServers: './servers.json' },
      'servers.json': { docs: typed },
    },
    "a plugin's manifest beside .mcp.json": {
      '.claude-plugin/plugin.json': { name: 'p', author: { url: 'https://example.com' } },
      '.mcp.json': { docs: typed },
    },
    "a plugin's user setting": { '.mcp.json': { docs: { ...typed, headers: bearer('${user_config.token}') } } },
    "VS Code's settings": { 'settings.json': { mcp: { inputs: [], servers: { docs } } } },
    "VS Code's workspace file": { 'a.code-workspace': { settings: { mcp: { servers: { docs } } } } },
    'a VS Code input with a default': {
      'mcp.json': {
        inputs: [{ id: 'key', default: 'secret' }],
        servers: { docs: { url, headers: bearer('${input:key}') } },
      },
    },
    'a list of servers': { 'a.json': { mcpServers: [{ name: 'docs', ...docs }] } },
    'Codex, without the headers whose variable is unset or blank': {
      'config.toml': `[mcp_servers.docs]\nurl = "${url}"\nhttp_headers = { Authorization = "Bearer secret" }\nenv_http_headers = { Authorization = "UNSET", X-Org = "BLANK" }`,
    },
  }),
)('reads %s', async ([, files]) => {
  const { candidates, notes } = await read(files);
  expect(candidates).toMatchObject([{ name: 'docs', server: new URL(url), missingHeaderReason: undefined }]);
  expect([candidates[0].options.headers, notes]).toEqual([{ authorization: 'Bearer secret' }, '']);
});

test.for(
  Object.entries({
    opencode: {
      'opencode.json': {
        mcp: { a: { type: 'local', command: ['run', '${1:?}'], environment: { KEY: '{env:TOKEN}' } } },
      },
    },
    Zed: {
      '.zed/settings.json': { context_servers: { a: { command: 'run', args: ['${1:?}'], env: { KEY: 'secret' } } } },
    },
    'an older Zed': {
      '.zed/settings.json': {
        context_servers: { a: { command: { path: 'run', args: ['${1:?}'], env: { KEY: 'secret' } }, settings: {} } },
      },
    },
    Cline: {
      'cline_mcp_settings.json': {
        mcpServers: {
          a: { transport: { type: 'stdio', command: 'run', args: ['${1:?}'], env: { KEY: '${env:TOKEN}' } } },
        },
      },
    },
  }),
)('reads a command of %s', async ([, files]) => {
  const { candidates, dir } = await read(files);
  expect(candidates[0].server).toEqual({ command: 'run', args: ['${1:?}'], env: { KEY: 'secret' }, cwd: dir });
});

test("fills in a plugin's folder", async () => {
  const { candidates, dir } = await read({
    'p/.claude-plugin/plugin.json': { mcpServers: { a: { command: '${CLAUDE_PLUGIN_ROOT}/run' } } },
  });
  expect(candidates[0].server.command).toBe(`${dir}/p/run`);
});

const two = { mcpServers: { off: typed, on: typed } };

test.for([
  ['mcp.excluded', { 'settings.json': { ...two, mcp: { excluded: ['OFF'], allowed: ['on', 'off'] } } }],
  ['mcp.allowed', { 'settings.json': { ...two, mcp: { allowed: ['on'] } } }],
  [
    'disabledMcpServers',
    {
      '.claude.json': {
        projects: { '/a': { ...two, disabledMcpServers: ['off', 'on'] }, '/b': { mcpServers: { on: typed } } },
      },
    },
  ],
  [
    'disabledMcpServers',
    {
      '.claude.json': {
        ...two,
        projects: { [process.cwd()]: { disabledMcpServers: ['off'] }, '/b': { disabledMcpServers: ['on'] } },
      },
    },
  ],
  [
    'disabledMcpServers in ~/.claude.json',
    { '.mcp.json': two, 'home/.claude.json': { projects: { DIR: { disabledMcpServers: ['off'] } } } },
  ],
  [
    'disabledMcpjsonServers in .claude/settings.json',
    { '.mcp.json': two, '.claude/settings.json': { disabledMcpjsonServers: ['off'] }, 'home/.claude.json': '{' },
  ],
])('skips a server that is switched off by %s', async ([setting, files]) => {
  const { candidates } = await read(files);
  expect(candidates).toMatchObject([
    { name: 'off', reason: `it is disabled by ${setting}`, exit: 0 },
    { name: 'on', server: new URL(url) },
  ]);
});

test.for([
  ['its url is empty', 2, { 'mcp.json': { servers: { a: { url: '' } } } }],
  ['its url is empty', 0, { '.mcp.json': { mcpServers: { a: { type: 'http', url: '' } } } }],
  ['its url is empty once its variables', 2, { 'mcp.json': { servers: { a: { url: '${UNSET:-}' } } } }],
  ['its command is empty', 2, { 'opencode.json': { mcp: { a: { type: 'local', command: [] } } } }],
  [
    'the input host-name has no value, since its client asks the user for one; set HOST_NAME',
    2,
    { 'mcp.json': { inputs: [{ id: 'host-name' }], servers: { a: { url: 'http://${input:host-name}' } } } },
  ],
  ['UNSET is not set', 2, { 'opencode.json': { mcp: { a: { type: 'remote', url, headers: bearer('{env:UNSET}') } } } }],
  [
    '${config:docs.port} is a placeholder',
    2,
    { 'mcp.json': { servers: { a: { url: `${url}/\${config:docs.port}` } } } },
  ],
  ['a Zed extension starts it', 0, { 'settings.json': { context_servers: { a: { settings: {} } } } }],
  ['it only enables a server', 0, { 'opencode.json': { mcp: { a: { enabled: true } } } }],
  ['it is disabled', 0, { 'a.json': { mcpServers: { a: { transport: { type: 'sse', url }, disabled: true } } } }],
])('says %s, with status %d', async ([reason, exit, files]) => {
  const { candidates } = await read(files);
  expect(candidates).toMatchObject([{ reason: expect.stringContaining(reason), exit }]);
});

test.for(['<YOUR_TOKEN>', '${{ secrets.TOKEN }}', '{{token}}', '${command:getToken}', '${user_config.unset}'])(
  'leaves out a header that holds %s',
  async (placeholder) => {
    const { candidates } = await read({
      'mcp.json': { servers: { a: { url, headers: { ...bearer(placeholder), 'X-Org': '{"a":1}' } } } },
    });
    expect(candidates[0].options.headers).toEqual({ 'x-org': '{"a":1}' });
    expect(candidates[0].missingHeaderReason).toMatch(/placeholder|has no value/);
  },
);

test.for([
  ['has a url but no "type", so Claude Code skips it', { '.mcp.json': { mcpServers: { docs } } }],
  [
    'has an unknown "type", so Claude Code skips it',
    { '.mcp.json': { mcpServers: { docs: { ...docs, type: 'streamableHttp' } } } },
  ],
  ['has a url, so Claude Desktop skips it', { 'claude_desktop_config.json': { mcpServers: { docs: typed } } }],
  ['${VAR}, which Zed does not fill in', { 'settings.json': { context_servers: { docs } } }],
  ['${VAR}, which opencode does not fill in', { 'opencode.json': { mcp: { docs: { ...docs, type: 'remote' } } } }],
  [
    '{env:VAR}, which Claude Code does not fill in',
    { '.mcp.json': { docs: { ...typed, headers: bearer('{env:TOKEN}') } } },
  ],
])('checks an entry, and notes that it %s', async ([note, files]) => {
  const { candidates, notes } = await read(files);
  expect(candidates[0].options.headers).toEqual({ authorization: 'Bearer secret' });
  expect(notes).toContain(note);
});

test.for([{ name: 'app', repository: { type: 'git', url } }, { mcp: { excluded: [] } }, { tools: { docs } }, [docs]])(
  'refuses %j as an unknown layout',
  async (config) => {
    await expect(read({ 'a.json': config })).rejects.toThrow('lists no servers in a known layout');
  },
);

test("finds each client's config in its usual place", () => {
  const { write, dir } = workspace();
  const paths = [
    'app/.zed/settings.json',
    'app/opencode.jsonc',
    'app/.devin/mcp_config.json',
    'app/.devin/config.json',
    'home/.gemini/extensions/docs/gemini-extension.json',
    'home/.copilot/mcp-config.json',
    'home/AppData/Local/Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude/claude_desktop_config.json',
    'home/.config/opencode/opencode.json',
    'home/.config/zed/settings.json',
    'home/.cline/data/settings/cline_mcp_settings.json',
    'home/.config/devin/mcp_config.json',
  ].map((path) => join(dir, write(path, '{}')));
  expect(findClientConfigs(join(dir, 'app'), join(dir, 'home')).filter((path) => path.startsWith(dir))).toEqual(paths);
});
