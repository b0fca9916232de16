import { expect, test } from 'vitest';
import { mcpServer, workspace } from '../support/cli.ts';
import { tool } from '../support/mcp-server.ts';

const search = (modes) => tool('search', { mode: { enum: modes }, query: { type: 'string' } });
const BEFORE = [search(['fast', 'deep']), tool('fetch')];
const AFTER = [search(['fast'])];

const request = (name, args) => ({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name, arguments: args } });
const transcript = (name, input) => ({
  type: 'assistant',
  message: { role: 'assistant', content: [{ type: 'tool_use', id: 'toolu_1', name, input }] },
});
const jsonLines = (...records) => records.map((record) => JSON.stringify(record)).join('\n');

test('diff says how many recorded calls a change breaks, and where they are, without their values', async () => {
  const { cli, write } = workspace();
  const calls = jsonLines(
    request('search', { mode: 'fast' }),
    request('search', { mode: 'deep', query: 'private-words' }),
  );
  const args = ['diff', write('a.json', BEFORE), write('b.json', AFTER), '--usage', write('calls.jsonl', calls)];
  for (const format of ['text', 'markdown', 'github', 'junit']) {
    const { code, stdout } = await cli([...args, '--format', format]);
    expect([code, stdout]).toEqual([1, expect.stringContaining('This breaks 1 of your 2 recorded calls.')]);
    expect(stdout.replaceAll('&#8203;', '')).toContain('calls.jsonl:2 (mode)');
    expect(stdout).not.toContain('private-words');
  }
  expect(await cli([...args, '--usage', write('empty.jsonl', '{}')])).toMatchObject({ code: 2, stdout: '' });
});

test('verify passes what nobody uses, and judges a server without recorded calls as usual', async () => {
  const [docs, wiki] = [await mcpServer({ tools: BEFORE }), await mcpServer({ tools: BEFORE })];
  const { cli, write } = workspace();
  await cli(['lock', `docs=${docs.url}`, `wiki=${wiki.url}`]);
  write('sessions/one.jsonl', jsonLines(transcript('mcp__docs__search', { mode: 'fast' })));
  docs.settings.tools = AFTER;
  const unused = await cli(['verify', '--usage', 'sessions', '--only', 'search,fetch']);
  expect([unused.code, unused.stdout]).toEqual([0, expect.stringMatching(/unused +fetch: the tool was removed/)]);
  wiki.settings.tools = AFTER;
  const { code, stdout } = await cli(['verify', '--usage', 'sessions']);
  expect([code, stdout]).toEqual([
    1,
    expect.stringMatching(/✔ docs: 2 unused.*\n✖ wiki: 2 breaking\. No recorded call/),
  ]);
});
