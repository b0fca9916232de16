import { stripVTControlCharacters } from 'node:util';
import { expect, test } from 'vitest';
import { compareServer } from '../../src/cli/gate/comparison.ts';
import { judgeServer } from '../../src/cli/gate/judge.ts';
import { githubReport } from '../../src/cli/reports/github.ts';
import { markdownReport } from '../../src/cli/reports/markdown.ts';
import { driftLines, textReport } from '../../src/cli/reports/text.ts';
import { tool } from '../support/mcp-server.ts';

const rules = { failOn: 'risky' };
const many = (count, make) => Array.from({ length: count }, (_, index) => make(`tool_${index}`, index));

function reportOf(changes) {
  const servers = Object.entries(changes).map(([name, [before, after]]) => {
    const observed = { name, status: 'up', problem: null, snapshot: { tools: after } };
    return judgeServer(compareServer({ snapshot: { tools: before }, ignore: [] }, observed), rules);
  });
  return { command: 'verify', servers, rules };
}

const plain = (lines) => stripVTControlCharacters(lines.join('\n'));
const readOnly = { annotations: { readOnlyHint: true, destructiveHint: false } };
const UPGRADE = {
  docs: [
    many(8, (name) => tool(name, { mode: { enum: ['a', 'b'] } })),
    many(8, (name) => tool(name, { mode: { enum: ['a'] } }, readOnly)),
  ],
  memory: [
    many(9, (name) => tool(name)),
    many(9, (name) => tool(name, undefined, { annotations: { destructiveHint: true } })),
  ],
  wiki: [[tool('a')], [tool('a')]],
};

test('gives a line for each server, then one edit to many tools once, and counts the rest', () => {
  expect(plain(textReport(reportOf(UPGRADE), false))).toBe(
    [
      '✖ docs: 8 breaking (and 16 passing)',
      '✔ memory: 9 cosmetic',
      '✔ wiki: no changes',
      '',
      'docs',
      '  breaking     tool_0, tool_1, tool_2, tool_3, tool_4, tool_5 and 2 more: mode no longer accepts "b"',
      '               the new schema refuses (tool_0): {"mode":"b"}',
      '               input-enum-narrowed at /inputSchema/properties/mode',
      '',
      'Failed: there are breaking changes.',
    ].join('\n'),
  );
  expect(plain(textReport(reportOf(UPGRADE), true))).toMatch(
    /tool_7: mode no longer.*read-only.*tool_8: destructiveHint/s,
  );
});

test('Markdown folds what passes, and GitHub gets one error for one edit', () => {
  const [open, folded] = markdownReport(reportOf(UPGRADE), false).join('\n').split('<details>');
  expect(open.match(/^- \*\*/gm)).toHaveLength(1);
  expect(folded).toMatch(
    /^<summary>Passing: 8 compatible, 8 cosmetic<\/summary>\n\n- \*\*compatible.*\n\n<\/details>$/,
  );
  expect(githubReport(reportOf(UPGRADE)).filter((line) => line.startsWith('::error'))).toHaveLength(1);
});

test('many text changes never bury a break, and accepting shows every one whole', () => {
  const long = (index) => `${'Then do something else. '.repeat(200)}End ${index}.`;
  const reworded = many(40, (name, index) => tool(name, undefined, { description: long(index) }));
  const report = reportOf({ docs: [[...many(40, (name) => tool(name)), tool('zebra')], reworded] });
  const lines = textReport(report, false);
  expect(plain(lines)).toMatch(/^.*\n {2}breaking +zebra: .*… and 32 more failing changes, which --all lists/s);
  expect(lines.length).toBeLessThan(25);
  expect(markdownReport(report, false).join('\n')).toMatch(/`zebra`.*<details><summary>40 text changes to review/s);
  expect(plain(driftLines(report.servers[0].drift)).match(/End \d+\./g)).toHaveLength(40);
});

test('Markdown for very many servers fits a comment, and keeps those that fail', () => {
  const passing = many(2000, (name) => [name, [[tool('a')], [tool('a', undefined, readOnly)]]]);
  const markdown = markdownReport(reportOf({ ...Object.fromEntries(passing), last: [[tool('a')], []] }), false).join(
    '\n',
  );
  expect(markdown.length).toBeLessThan(65_536);
  expect(markdown).toMatch(/❌ `last`: 1 breaking.*and 1901 more servers.*\*\*breaking\*\* `a`/s);
});

test('says likely renames once', () => {
  const described = (name, description) => tool(name, { [description]: { type: 'string' } }, { description });
  const [before, after] = [
    ['getImage', 'listRoots'],
    ['get_image', 'list_roots'],
  ].map(([a, b]) => [described(a, 'picture'), described(b, 'folders')]);
  expect(plain(textReport(reportOf({ docs: [before, after] }), false))).toContain(
    'getImage → get_image, listRoots → list_roots: the tool was removed, and perhaps renamed so',
  );
});
