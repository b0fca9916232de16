import { join } from 'node:path';
import fc from 'fast-check';
import { beforeEach, expect, test, vi } from 'vitest';
import { InputError } from '../../src/base/errors.ts';
import { clientCandidates } from '../../src/cli/targets/from-client.ts';
import { runs } from '../drift/judge.ts';
import { workspace } from '../support/cli.ts';

const LAYOUTS = [
  ['opencode.json', (mcp) => ({ mcp })],
  ['.zed/settings.json', (context_servers) => ({ context_servers })],
  ['settings.json', (servers) => ({ 'amp.mcpServers': servers })],
  ['app.code-workspace', (servers) => ({ settings: { mcp: { servers } } })],
  ['devcontainer.json', (servers) => ({ customizations: { vscode: { mcp: { servers } } } })],
  ['.claude.json', (mcpServers) => ({ mcpServers: {}, projects: { '/app': { mcpServers } } })],
  ['.claude-plugin/plugin.json', (mcpServers) => ({ mcpServers })],
  ['.mcp.json', (mcpServers) => ({ mcpServers })],
  ['claude_desktop_config.json', (mcpServers) => ({ mcpServers })],
];

const words = ['http://127.0.0.1/', 'mcp-remote', '--header', 'local', 'stdio', 'constructor', 'A', '\n', '\ud800'];
const variables = ['${', '{env:', '{file:', '}', '$A', '%', '<', '>', ':-', 'user_config.', 'input:'];
const text = fc.string({ unit: fc.constantFrom(...words, ...variables), maxLength: 4 });
const key = fc.constantFrom(
  ...['url', 'type', 'transport', 'command', 'path', 'args', 'environment', 'headers', 'enabled', 'settings'],
  ...['name', 'id', 'default', 'toString', '__proto__'],
);
const { value, entry } = fc.letrec((tie) => ({
  value: fc.oneof({ maxDepth: 3 }, text, fc.constantFrom(null, true, false, 1), tie('list'), tie('entry')),
  list: fc.array(tie('value'), { maxLength: 3 }),
  entry: fc.dictionary(key, tie('value'), { maxKeys: 4 }),
}));

let read;
beforeEach(() => {
  const { dir } = workspace();
  read = (file, config) => clientCandidates(join(dir, file), JSON.stringify(config), true);
  vi.stubEnv('HOME', dir);
  const stderr = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  return () => {
    stderr.mockRestore();
    vi.unstubAllEnvs();
  };
});

test('in every layout, each entry gets a target or a reason, and a bad one spoils no other', async () => {
  const good = { url: 'http://127.0.0.1:1/mcp' };
  const property = fc.asyncProperty(fc.constantFrom(...LAYOUTS), entry, async ([file, wrap], fuzzed) => {
    const candidates = await read(file, wrap({ fuzzed, good }));
    expect(candidates).toMatchObject([{ name: 'fuzzed' }, { name: 'good', server: new URL(good.url) }]);
    expect(candidates[0].server ?? candidates[0].reason).toBeTruthy();
  });
  await fc.assert(property, runs(1000));
});

test('any value in any setting is read, or refused as bad input', async () => {
  const setting = fc.constantFrom('$schema', 'mcp', 'mcpServers', 'projects', 'inputs', 'userConfig', 'servers');
  const settings = fc.dictionary(setting, value, { maxKeys: 2 });
  const property = fc.asyncProperty(fc.constantFrom(...LAYOUTS), value, settings, async ([file, wrap], table, more) => {
    const outcome = await read(file, { ...wrap(table), ...more }).catch((error) => error);
    if (!Array.isArray(outcome)) return void expect(outcome).toBeInstanceOf(InputError);
    for (const candidate of outcome) expect(candidate.server ?? candidate.reason).toBeTruthy();
  });
  await fc.assert(property, runs(2000));
});
