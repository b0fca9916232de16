import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findClientConfigs } from '../../src/cli/client-config/locations.ts';
import { clientCandidates } from '../../src/cli/targets/from-client.ts';
import { looksLikeToken } from '../../src/probe/redaction/redact.ts';
import { workspace } from '../support/cli.ts';

test("finds the project's configs, then the user's", () => {
  const { write, dir } = workspace();
  const paths = ['app/.mcp.json', 'app/.vscode/mcp.json', 'home/.cursor/mcp.json'].map(
    (path) => `${dir}/${write(path, '{}')}`,
  );
  expect(findClientConfigs(`${dir}/app`, `${dir}/home`).filter((path) => path.startsWith(dir))).toEqual(paths);
});

test('gives every entry of any config a target or a reason', async () => {
  const pieces = [
    'http://127.0.0.1/',
    '${',
    '}',
    '$A',
    'env:',
    'input:',
    ':-',
    'mcp-remote',
    '--header',
    'constructor',
    ':',
    '\n',
    '\ud800',
  ];
  const text = fc.array(fc.constantFrom(...pieces), { maxLength: 5 }).map((parts) => parts.join(''));
  const value = fc.oneof(text, fc.array(text), fc.dictionary(text, text), fc.jsonValue({ maxDepth: 2 }));
  const keys = [
    'url',
    'httpUrl',
    'headers',
    'command',
    'args',
    'env',
    'cwd',
    'env_http_headers',
    'bearer_token_env_var',
  ];
  const servers = fc.dictionary(text, fc.oneof(fc.dictionary(fc.constantFrom(...keys), value), value));
  const property = fc.asyncProperty(servers, async (mcpServers) => {
    const candidates = await clientCandidates('settings.json', JSON.stringify({ mcpServers }), true);
    expect(candidates.map(({ name }) => name)).toEqual(Object.keys(mcpServers));
    for (const candidate of candidates) expect(candidate.server ?? candidate.reason).toBeTruthy();
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
});

test('tells tokens from ordinary path segments', () => {
  const tokens = [
    '550e8400-e29b-41d4-a716-446655440000',
    'sk-live-abc',
    'ZmFrZSBrZXkgaGVyZQ==',
    'ghp_16C7e42F292c6912E7710c8',
  ];
  const ordinary = [
    'mcp',
    'v1',
    'streamable-http',
    'documentation',
    '2025-06-18',
    '@upstash',
    'context7-mcp',
    'myServer',
  ];
  expect([...tokens, ...ordinary].filter(looksLikeToken)).toEqual(tokens);
});
