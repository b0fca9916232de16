import { execFile } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { need, projectRoot } from '../support/needs.ts';
import { createInstallation } from '../support/serve.ts';

const SUITE = join(projectRoot, 'node_modules/@modelcontextprotocol/conformance/dist/index.js');
const newerNode = Number.parseInt(process.versions.node, 10) >= 22 ? process.execPath : process.env.NEWER_NODE;

// The scenarios that test anything on a stateless server with tools alone, and how many of their checks apply to one.
// The others pass without checking anything, or need the suite's own sample tools, prompts and resources.
const SCENARIOS = [
  ['server-initialize', 2],
  ['ping', 2],
  ['tools-list', 3],
  ['server-stateless', 24],
  ['caching', 4],
  ['dns-rebinding-protection', 2],
  ['http-header-validation', 14],
  ['input-required-result-unsupported-methods', 2],
];
const NOT_APPLICABLE =
  /^Not testable: server does not list the diagnostic tool|^(prompts|resources)\/\S+ returned JSON-RPC error -32601/;

test.for(SCENARIOS)('the official scenario %s passes its %i checks', async ([scenario, applicable], context) => {
  need(context, newerNode, 'Node 22 or later in NEWER_NODE');
  const { dir, serve } = createInstallation();
  const results = join(dir, 'results');
  const args = [
    SUITE,
    'server',
    '--url',
    `${(await serve()).url}/mcp`,
    '--scenario',
    scenario,
    '--output-dir',
    results,
  ];
  await new Promise((resolve) => execFile(newerNode, args, resolve));

  const checks = JSON.parse(readFileSync(join(results, readdirSync(results)[0], 'checks.json'), 'utf8'));
  const faults = checks.filter(
    ({ status, errorMessage }) => ['FAILURE', 'WARNING'].includes(status) && !NOT_APPLICABLE.test(errorMessage),
  );
  expect(faults).toEqual([]);
  expect(checks.filter(({ status }) => status === 'SUCCESS')).toHaveLength(applicable);
});
