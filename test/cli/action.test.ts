import { cpSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { mcpServer, runProgram, workspace } from '../support/cli.ts';
import { readOnlyTool, textResult, tool } from '../support/mcp-server.ts';
import { findProgram, need, projectRoot } from '../support/needs.ts';

const actionText = readFileSync(join(projectRoot, 'action.yml'), 'utf8');
const action = parse(actionText);

/** Runs the steps as GitHub's runner does. */
async function runAction({ dir, baseEnv }, given, actionPath = projectRoot) {
  const inputOf = (expression) => {
    const [, name] = /^\$\{\{ inputs\.([\w-]+) \}\}$/.exec(expression);
    return given[name] ?? action.inputs[name].default;
  };
  const runner = { GITHUB_ACTION_PATH: actionPath, GITHUB_OUTPUT: 'output', GITHUB_STEP_SUMMARY: 'summary.md' };
  let result = null;
  for (const step of action.runs.steps) {
    const inputs = Object.fromEntries(Object.entries(step.env ?? {}).map(([name, value]) => [name, inputOf(value)]));
    const env = { ...baseEnv, ...runner, ...inputs };
    result = await runProgram('bash', ['--noprofile', '--norc', '-eo', 'pipefail', '-c', step.run], { cwd: dir, env });
  }
  return result;
}

test('actionlint accepts the action, its steps and the documented workflows', async (context) => {
  const actionlint = need(context, findProgram('actionlint'), 'actionlint');
  const { write, dir } = workspace();
  write('.git/HEAD', '');
  write('action.yml', actionText);
  // actionlint reads an action's metadata where a workflow uses it, and steps only in a workflow.
  const inputs = Object.fromEntries(Object.keys(action.inputs).map((name) => [name, { type: 'string' }]));
  const job = { 'runs-on': 'ubuntu-latest', steps: action.runs.steps };
  write('.github/workflows/steps.yml', stringify({ on: { workflow_call: { inputs } }, jobs: { job } }));
  const documented = [...readFileSync(join(projectRoot, 'docs/ci.md'), 'utf8').matchAll(/```yaml\n(on:.*?)```/gs)];
  expect(documented).not.toEqual([]);
  for (const [index, [, workflow]] of documented.entries()) {
    write(`.github/workflows/docs-${index}.yml`, workflow.replace(/\w+\/mcp-lookout@\S+/, './'));
  }
  expect(await runProgram(actionlint, [], { cwd: dir })).toMatchObject({ code: 0, all: '' });
});

test('annotates, summarises and fails on drift at a preview', async () => {
  const [live, preview] = await Promise.all([mcpServer(), mcpServer({ tools: [tool('search')], token: 'a b' })]);
  const space = workspace();
  await space.cli(['lock', `docs=${live.url}`]);
  expect((await runAction(space, {})).code).toBe(0);

  const { code, stdout } = await runAction(space, {
    url: `docs=${preview.url}\r\n\n`,
    headers: 'Authorization: Bearer a b',
  });
  expect(code).toBe(1);
  expect(stdout).toMatch(/^::error file=mcp-lookout.lock.json,.*fetch: the tool was removed/);
  expect(space.read('summary.md')).toContain('**breaking** `fetch`');
  expect(space.read('output')).toBe('exit-status=0\nexit-status=1\n');
});

test('fails on a text change unless that is allowed, and makes the calls that it is given', async () => {
  const server = await mcpServer({ tools: [readOnlyTool('search')], instructions: 'Prices are in cents.' });
  const space = workspace();
  await space.cli(['lock', `docs=${server.url}`]);
  server.settings.instructions = 'Prices are in dollars.';
  const failed = await runAction(space, {});
  expect([failed.code, failed.stdout]).toEqual([1, expect.stringMatching(/^::error .*\[-cents\.-\]\{\+dollars\.\+\}/)]);
  const given = { 'allow-text-changes': 'true', calls: 'search={"query": "a b"}\n' };
  expect((await runAction(space, given)).code).toBe(0);
  expect(server.requests.find(({ rpc }) => rpc?.method === 'tools/call').rpc.params.arguments).toEqual({
    query: 'a b',
  });
  server.settings.onCall = () => textResult('database is down', { isError: true });
  expect((await runAction(space, given)).code).toBe(3);
  expect((await runAction(space, { 'allow-text-changes': 'yes' })).code).toBe(2);
});

test('a fresh checkout installs a few libraries, and verifies with them alone', { timeout: 600_000 }, async () => {
  const space = workspace();
  const checkout = join(space.dir, 'checkout');
  for (const path of ['src', 'scripts', 'package.json', 'package-lock.json', 'tsconfig.json']) {
    cpSync(join(projectRoot, path), join(checkout, path), { recursive: true });
  }
  const server = await mcpServer({ tools: [readOnlyTool('search'), tool('fetch')] });
  const monitors = [{ name: 'docs', url: server.url, calls: [{ tool: 'search', expect: { contains: 'ok' } }] }];
  await space.cli(['lock', '--from', space.write('mcp-lookout.yaml', { monitors })]);
  server.settings.tools = [readOnlyTool('search')];

  const { code, all } = await runAction({ ...space, baseEnv: process.env }, {}, checkout);
  expect([code, all]).toEqual([1, expect.stringContaining('docs: 1 breaking; 1 call passed')]);
  const installed = readdirSync(join(checkout, '.action/node_modules'));
  expect(installed.length).toBeLessThan(50);
  const versionsIn = (folder) => JSON.parse(readFileSync(join(folder, 'package-lock.json'), 'utf8')).packages;
  const pinned = new Set(Object.values(versionsIn(checkout)).map(({ integrity }) => integrity));
  expect(
    Object.values(versionsIn(join(checkout, '.action'))).filter(({ integrity }) => !pinned.has(integrity)),
  ).toEqual([]);
});

test('never lets an input become shell code', async () => {
  for (const step of action.runs.steps) expect(step.run).not.toContain('${{');
  const space = workspace();
  const given = Object.fromEntries(
    Object.keys(action.inputs).map((name) => [
      name,
      name.startsWith('allow-') ? 'true' : '"; touch ran; $(touch ran) `touch ran`',
    ]),
  );
  expect((await runAction(space, given)).code).toBe(2);
  expect(existsSync(join(space.dir, 'ran'))).toBe(false);
});
