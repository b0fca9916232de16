import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { mcpServer, runProgram, workspace } from '../support/cli.ts';
import { tool } from '../support/mcp-server.ts';
import { findProgram, need, projectRoot } from '../support/needs.ts';

const actionText = readFileSync(join(projectRoot, 'action.yml'), 'utf8');
const action = parse(actionText);

/** Runs the steps as GitHub's runner does. */
async function runAction({ dir, baseEnv }, given) {
  const inputOf = (expression) => {
    const [, name] = /^\$\{\{ inputs\.([\w-]+) \}\}$/.exec(expression);
    return given[name] ?? action.inputs[name].default;
  };
  const runner = { GITHUB_ACTION_PATH: projectRoot, GITHUB_OUTPUT: 'output', GITHUB_STEP_SUMMARY: 'summary.md' };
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

test('never lets an input become shell code', async () => {
  for (const step of action.runs.steps) expect(step.run).not.toContain('${{');
  const space = workspace();
  const given = Object.fromEntries(
    Object.keys(action.inputs).map((name) => [name, '"; touch ran; $(touch ran) `touch ran`']),
  );
  expect((await runAction(space, given)).code).toBe(2);
  expect(existsSync(join(space.dir, 'ran'))).toBe(false);
});
