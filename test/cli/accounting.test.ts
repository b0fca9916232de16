// Every server in a config that the lock was made from is checked, not locked, or skipped with a reason.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { mcpServer, paste, stdioServerPath, workspace } from '../support/cli.ts';
import { SAMPLE_TOOLS, tool } from '../support/mcp-server.ts';

const LOCK = 'mcp-lookout.lock.json';
const COMMAND = { command: process.execPath, args: [stdioServerPath], env: { STARTED_FILE: 'started' } };

async function lockedConfig(others = {}) {
  const [space, server] = [workspace(), await mcpServer()];
  const remote = { type: 'http', url: server.url };
  const list = (more) => space.write('.mcp.json', { mcpServers: { docs: remote, ...others, ...more } });
  const cli = (...args) => space.cli(args);
  expect((await cli('lock', '--from', list())).code).toBe(0);
  return { space, server, remote, list, cli };
}

test('a server that is added to the config fails the gate until it is locked', async () => {
  const { space, remote, list, cli } = await lockedConfig();
  list({ wiki: remote });
  const { code, stdout } = await cli('verify');
  expect([code, stdout]).toEqual([1, expect.stringContaining('✖ wiki: not locked: .mcp.json lists it.')]);
  expect(stdout).toContain('Failed: 1 server is not locked.');
  expect((await paste(space, stdout)).code).toBe(0);
  expect(await cli('verify')).toMatchObject({ code: 0, stdout: '✔ docs: no changes\n✔ wiki: no changes\n\nPassed.\n' });
});

test('every report names the servers that were not checked, and why', async () => {
  const { cli, space } = await lockedConfig({ files: COMMAND, old: { ...COMMAND, disabled: true } });
  const formats = ['text', 'json', 'markdown', 'github', 'junit'];
  const runs = await Promise.all(formats.map((format) => cli('verify', '--format', format)));
  for (const { code, stdout } of runs) {
    expect([code, stdout]).toEqual([0, expect.stringMatching(/files.*--allow-stdio.*old.*disabled/s)]);
  }
  const [text, json, , , junit] = runs;
  expect(text.stdout).toContain('Passed, with 2 servers of 3 not checked.');
  expect(json.json().map(({ checked }) => checked)).toEqual([true, false, false]);
  expect(junit.stdout).toContain('tests="3" failures="0" errors="0" skipped="2"');
  expect(existsSync(join(space.dir, 'started'))).toBe(false);
});

test('a command that is added later is not locked, and accepting another server does not accept it', async () => {
  const { space, server, list, cli } = await lockedConfig({ files: COMMAND });
  list({ shell: COMMAND });
  server.settings.tools = [tool('search')];
  await cli('lock', '--update', 'docs');
  const { code, stdout } = await cli('verify');
  expect([code, stdout]).toEqual([1, expect.stringMatching(/files: not checked.*\n✖ shell: not locked/)]);
  expect((await paste(space, stdout)).code).toBe(0);
  expect(await cli('verify')).toMatchObject({ code: 0, stdout: expect.stringContaining('shell: not checked') });
  expect(existsSync(join(space.dir, 'started'))).toBe(false);
});

test('with --allow-stdio, a skipped command must be locked too', async () => {
  const { space, cli } = await lockedConfig({ files: COMMAND });
  const { code, stdout } = await cli('verify', '--allow-stdio');
  expect([code, stdout]).toEqual([1, expect.stringContaining('files: not locked')]);
  await paste(space, stdout);
  expect(await cli('verify', '--allow-stdio')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('files: no changes'),
  });
});

test('a server that is taken out stays named, and a plain lock does not bring it back', async () => {
  const { remote, list, cli } = await lockedConfig();
  list({ wiki: remote, extra: remote });
  await cli('lock', '--remove', 'wiki');
  await cli('lock');
  const { code, stdout } = await cli('verify');
  expect([code, stdout]).toEqual([
    0,
    expect.stringMatching(/extra: no changes\n- wiki: not checked: it was taken out/),
  ]);
});

test('a renamed server is dropped and locked by one pasted command', async () => {
  const { space, remote, cli } = await lockedConfig();
  space.write('.mcp.json', { mcpServers: { manuals: remote } });
  const { code, stdout } = await cli('verify');
  expect([code, stdout]).toEqual([1, expect.stringContaining('lock --remove docs --update manuals')]);
  await paste(space, stdout);
  expect((await cli('verify')).stdout).toBe('✔ manuals: no changes\n\nPassed.\n');
});

test('a name that two configs use hides neither server', async () => {
  const { space, remote, cli } = await lockedConfig();
  const second = (mcpServers) => space.write('.cursor/mcp.json', { mcpServers });
  await cli('lock', '--from', second({ wiki: remote }));
  second({ wiki: remote, docs: remote });
  const { code, stdout } = await cli('verify');
  expect([code, stdout]).toEqual([1, expect.stringContaining('docs-2: not locked: .cursor/mcp.json')]);
  await paste(space, stdout);
  await cli('lock', '--from', '.cursor/mcp.json');
  const { servers } = JSON.parse(space.read(LOCK));
  expect([servers.docs.source.config, servers['docs-2'].source.entry]).toEqual(['.mcp.json', 'docs']);
});

test('a lock of format 1 passes, says what it lacks, and is completed by the suggested command', async () => {
  const space = workspace();
  const tools = (offered) => (offered?.elicitation ? [...SAMPLE_TOOLS, tool('ask')] : SAMPLE_TOOLS);
  const server = await mcpServer({ tools, instructions: 'Search first.', prompts: [{ name: 'triage' }] });
  space.write('.mcp.json', { mcpServers: { docs: { type: 'http', url: server.url }, files: COMMAND } });
  space.write(LOCK, { lockVersion: 1, servers: { docs: { source: { config: '.mcp.json' }, tools: SAMPLE_TOOLS } } });
  const { code, stdout } = await space.cli(['verify', '--fail-on', 'cosmetic']);
  expect([code, stdout]).toEqual([0, expect.stringMatching(/Not compared: prompts, .*instructions.* not locked yet/)]);
  expect(stdout).toMatch(/docs: no changes in what was compared\n- files: not checked/);

  expect((await paste(space, stdout)).stdout).toContain('{+Does ask.+}');
  expect(JSON.parse(space.read(LOCK))).toMatchObject({
    lockVersion: 2,
    configs: { '.mcp.json': { skipped: ['files'] } },
    servers: { docs: { instructions: 'Search first.', prompts: [{ name: 'triage' }] } },
  });
  server.settings.tools = SAMPLE_TOOLS;
  expect((await space.cli(['verify', '--json'])).json()[0].drift.removed).toEqual(['ask']);
});
