import { expect, test } from 'vitest';
import { runProgram } from './support/cli.ts';
import { projectRoot } from './support/needs.ts';

test('the generated files are current', async () => {
  const args = ['--import', 'tsx', 'scripts/generate.ts', '--check'];
  expect(await runProgram(process.execPath, args, { cwd: projectRoot })).toMatchObject({ code: 0, stderr: '' });
});
