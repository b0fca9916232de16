import { expect, onTestFinished, test, vi } from 'vitest';
import { clientCandidates } from '../../src/cli/targets/from-client.ts';

const url = 'http://127.0.0.1/mcp';
const CONFIGS = {
  'mcp.json': (key) => JSON.stringify({ mcpServers: { docs: { url, headers: { 'X-Key': key } } } }),
  'settings.json': (key) => JSON.stringify({ mcpServers: { docs: { url, headers: { 'X-Key': key } } } }),
  'config.toml': (key) => `[mcp_servers.docs]\nurl = "${url}"\nhttp_headers = { X-Key = '${key}' }`,
};

/** The header that each kind of config would send. */
async function sent(key) {
  const read = Object.entries(CONFIGS).map(([file, textOf]) => clientCandidates(file, textOf(key), false));
  return (await Promise.all(read)).flat().map((candidate) => candidate.options?.headers['x-key']);
}

test.each([
  '${UNSET_TOKEN}',
  '$UNSET_TOKEN',
  '{env:UNSET_TOKEN}',
  '${UNSET_TOKEN:-<token>}',
  '${UNSET_TOKEN:-${HOME}}',
  '${{ secrets.TOKEN }}',
  '{api_key}',
  '<YOUR_CONTEXT7_KEY>',
  'YOUR_API_KEY',
  'your-token-here',
  '$(gh auth token)',
  '$env:TOKEN',
  '%ACCESS_TOKEN%',
])('never sends %s', async (placeholder) => {
  expect(await sent(`Bearer ${placeholder}`)).toEqual([undefined, undefined, undefined]);
});

test.each(['pa$word', '{"a":1}', '%C3%A9%C3%A9', 'your-key.example.com', '$2b$10$abc', 'a<b'])(
  'sends %s as it is',
  async (key) => {
    expect(await sent(key)).toEqual([key, key, key]);
  },
);

test('fills in $TOKEN as a whole word, except for Codex', async () => {
  vi.stubEnv('DOCS_TOKEN', 'abc');
  onTestFinished(() => vi.unstubAllEnvs());
  expect(await sent('Bearer $DOCS_TOKEN')).toEqual(['Bearer abc', 'Bearer abc', undefined]);
});
