import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ASPECTS, RULES } from '../../src/drift/model/rules.ts';
import { projectRoot } from '../support/needs.ts';
import { diffTools } from './diff.ts';
import { object, string } from './schema-cases.ts';

const page = readFileSync(join(projectRoot, 'docs/drift.md'), 'utf8');

test('the manual lists every rule with its severity, and no other', () => {
  const rows = [...page.matchAll(/^\| (`.+?`) \| (breaking|risky|compatible|cosmetic) \|/gm)];
  const listed = rows.flatMap(([, cell, severity]) =>
    cell.match(/[\w-]+/g).flatMap((rule) => ASPECTS.map((aspect) => [rule.replace('ASPECT', aspect), severity])),
  );
  expect(Object.fromEntries(listed)).toEqual(RULES);
});

test("the manual's example is what the engine says", () => {
  const search = (modes) => [
    { name: 'search', inputSchema: object({ query: string(), mode: { enum: modes } }, { required: ['query'] }) },
  ];
  expect(diffTools(search(['fast', 'deep']), search(['fast']))).toEqual(
    JSON.parse(page.match(/```json\n(.*?)```/s)[1]),
  );
});
