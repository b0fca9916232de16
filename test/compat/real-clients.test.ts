import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runProgram } from '../support/cli.ts';
import { need, projectRoot } from '../support/needs.ts';

const IN_NAMESPACE = ['--net', '--map-root-user', 'sh', '-c', 'ip link set lo up && exec "$0" "$@"'];

const CONNECTING = [
  'no elicitation.form',
  'no title in clientInfo',
  'one order of Accept',
  'only 2025-11-25',
  'a GET that gets 400',
  'a GET that gets JSON',
  'headers over 16 KB',
  'an unasked 100 Continue',
  'ver-header-demanded',
];
const LISTING = [
  ...CONNECTING,
  'no elicitation.form in either era',
  'no roots',
  'no params in tools/list',
  'the version header on each request',
  'only numeric ids',
  'only numeric ids, in both eras',
  'no id 0 in 2026-07-28',
  'Brotli for everyone',
  'a session id that changes',
  'a notification answered with an open stream',
  'mislabelled replies in 2026-07-28 alone',
  'mislabelled replies in the handshake alone',
  '64 pages',
  'json-batch',
  'json-bom-charset',
  'list-meta-null',
  'page-null',
  'stray-error-first',
  'stray-result-first',
  'sse-resumed',
  'sse-resumed-twice',
  'list-missing',
  'an SDK server, v2',
];

async function compare(context, script, ...args) {
  need(context, process.env.REAL_CLIENTS, 'the real clients, which .ci/run installs');
  need(context, spawnSync('unshare', [...IN_NAMESPACE, 'true']).status === 0, 'a network namespace');
  const path = join(projectRoot, 'test/compat', script);
  const run = await runProgram('unshare', [...IN_NAMESPACE, process.execPath, '--import', 'tsx', path, ...args]);
  expect(run.code, run.stderr).toBe(0);
  return Object.entries(run.json()[0]);
}

test.for([
  ['claude-code', LISTING],
  ['codex', [...LISTING, 'page-stuck', 'page-empty-end', 'notif-200']],
  [
    'opencode',
    [
      ...LISTING,
      'page-stuck',
      'page-empty-end',
      'schema-boolean',
      'schema-output-untyped',
      'a Python pattern in an output schema',
    ],
  ],
  // Without an account it only connects.
  ['gemini-cli', CONNECTING],
])('%s works exactly where the real client does', { timeout: 600_000 }, async ([id, titles], context) => {
  const outcomes = await compare(context, 'compare-real-client.ts', id, ...titles);
  expect(outcomes.map(([title, { verdict }]) => [title, verdict])).toEqual(
    outcomes.map(([title, { connected }]) => [title, connected ? 'works' : 'fails']),
  );
});

test('Claude Code loses a tool exactly where the real client does', { timeout: 600_000 }, async (context) => {
  const outcomes = await compare(context, 'compare-claude-code-tools.ts');
  expect(outcomes.map(([title, { verdict }]) => [title, verdict])).toEqual(
    outcomes.map(([title, { loaded }]) => [title, ['fails', 'partial', 'works'][loaded]]),
  );
});
