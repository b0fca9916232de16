// Each test runs the command that a failing report prints, and then verifies again.
import { expect, test } from 'vitest';
import { shellWord } from '../../src/cli/shell.ts';
import { mcpServer, paste, runProgram, stdioServerPath, workspace } from '../support/cli.ts';
import { tool } from '../support/mcp-server.ts';
import { createAuthority } from '../support/tls.ts';

const LOCK = 'mcp-lookout.lock.json';

async function expectPasteAccepts(space, args, env = {}, pasteEnv = env) {
  const failed = await space.cli(['verify', ...args], { env });
  expect(failed.code, failed.all).toBe(1);
  const pasted = await paste(space, failed.stdout, pasteEnv);
  expect(pasted.code, pasted.all).toBe(0);
  const again = await space.cli(['verify', ...args], { env });
  expect(again.code, again.all).toBe(0);
  return failed.stdout;
}

test('a shell reads every quoted word back as it was', async () => {
  const words = [
    'a',
    '',
    'a b',
    "it's",
    '$(x)`y`',
    '~',
    '=a',
    'a*',
    '#a',
    '!a',
    'a\\n"',
    "\u001b[2J'\\\n",
    '##[x]',
    'é',
  ];
  const script = `printf '%s\\0' ${words.map(shellWord).join(' ')}`;
  expect(script).not.toMatch(/\p{Cc}|##\[/u);
  expect((await runProgram('bash', ['-c', script], {})).stdout.split('\0').slice(0, -1)).toEqual(words);
});

test('for a stdio server', async () => {
  const space = workspace();
  await space.cli(['lock', '--', process.execPath, stdioServerPath]);
  await expectPasteAccepts(space, ['--allow-stdio'], { TOOLS: 'other' });
});

test.for(['text', 'markdown', 'github'])('for odd names and paths, in %s', async (format) => {
  const [space, server] = [workspace(), await mcpServer()];
  const names = ["it's a, b", '-x', '$(touch ran)`'];
  const mcpServers = Object.fromEntries(names.map((name) => [name, { type: 'http', url: server.url }]));
  await space.cli(['lock', '--from', space.write('my configs/a.json', { mcpServers }), '--lock', 'my lock.json']);
  server.settings.tools = [tool('search')];
  await expectPasteAccepts(space, ['--lock', 'my lock.json', '--format', format]);
});

test('for a private authority and a token, which it names by its variable', async () => {
  const [space, authority] = [workspace(), await createAuthority()];
  const env = { DOCS_TOKEN: 'correct-horse-battery' };
  const server = await mcpServer({ token: env.DOCS_TOKEN, tls: await authority.issue() });
  const flags = ['--ca', space.write('ca.pem', authority.cert), '-H', `Authorization: Bearer ${env.DOCS_TOKEN}`];
  await space.cli(['lock', server.url, ...flags]);
  server.settings.tools = [tool('search')];
  expect(await expectPasteAccepts(space, flags, env)).not.toContain('horse');
});

test('for a preview with a secret URL, without moving the server there', async () => {
  const [space, live, preview] = [workspace(), await mcpServer(), await mcpServer({ tools: [tool('search')] })];
  await space.cli(['lock', `docs=${live.url}`]);
  const url = `${preview.url}?key=typed-secret`;
  const { stdout } = await space.cli(['verify', '--url', `docs=${url}`]);
  expect(stdout).toContain('set DOCS_URL');
  expect(stdout).not.toContain('typed-secret');
  expect(await paste(space, stdout)).toMatchObject({ stdout: '', stderr: expect.stringContaining('DOCS_URL') });
  await expectPasteAccepts(space, ['--url', `docs=${url}`], {}, { DOCS_URL: url });
  expect(JSON.parse(space.read(LOCK)).servers.docs.source.url).toBe(live.url);
});

test('for a command that stands in for a remote server, without its secret argument', async () => {
  const [space, live] = [workspace(), await mcpServer()];
  await space.cli(['lock', `docs=${live.url}`]);
  const command = ['--', process.execPath, stdioServerPath, '--api-key', 'plainword'];
  expect(await expectPasteAccepts(space, command, { API_KEY: 'plainword' })).not.toContain('plainword');
  expect(JSON.parse(space.read(LOCK)).servers.docs.source.url).toBe(live.url);
});
