import type { ItemChange } from '../../drift/describe.ts';
import { atLeast, type Severity } from '../../drift/model/severity.ts';
import type { GateResult } from '../gate/comparison.ts';
import { indent } from '../layout.ts';
import { safe } from '../terminal.ts';
import { changesOf, detailsOf } from './changes.ts';
import { describeProblem, type Report } from './verdict.ts';

interface TestCase {
  name: string;
  outcome?: 'failure' | 'error' | 'skipped';
  type?: string;
  message?: string;
  lines?: string[];
}

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };

// `safe` takes out every character that XML cannot hold.
const xml = (text: string): string => safe(text).replace(/[&<>"]/g, (character) => ENTITIES[character] ?? '');

function itemCases(changes: ItemChange[], failOn: Severity): TestCase[] {
  const cases = new Map<string, TestCase & { lines: string[] }>();
  for (const change of changes) {
    const { name, severity, message } = change;
    // Changes come most severe first, so the first one for a name decides the outcome of its case.
    const outcome = atLeast(severity, failOn) ? 'failure' : undefined;
    const testCase = cases.get(name) ?? { name, outcome, type: severity, message, lines: [] };
    testCase.lines.push(`${severity}: ${message}`, ...indent(detailsOf(change)));
    cases.set(name, testCase);
  }
  return [...cases.values()];
}

/** One case for reading the list, and one for each tool that changed. */
function casesOf(comparison: GateResult, failOn: Severity): TestCase[] {
  const { problem, optional, drift } = comparison;
  const listing: TestCase = { name: 'tools/list' };
  if (problem)
    Object.assign(listing, {
      outcome: optional ? 'skipped' : 'error',
      type: problem.code,
      message: describeProblem(comparison),
    });
  return [listing, ...itemCases(changesOf(drift), failOn)];
}

function caseElement({ name, outcome, type = '', message = '', lines = [] }: TestCase, suite: string): string {
  const start = `<testcase classname="${xml(suite)}" name="${xml(name)}"`;
  const text = lines.map(xml).join('\n');
  if (outcome === 'skipped') return `${start}><skipped message="${xml(message)}"/></testcase>`;
  if (outcome)
    return `${start}><${outcome} type="${xml(type)}" message="${xml(message)}">${text}</${outcome}></testcase>`;
  return text ? `${start}><system-out>${text}</system-out></testcase>` : `${start}/>`;
}

function counts(cases: TestCase[]): string {
  const count = (outcome: TestCase['outcome']): number => cases.filter((one) => one.outcome === outcome).length;
  return `tests="${cases.length}" failures="${count('failure')}" errors="${count('error')}" skipped="${count('skipped')}"`;
}

export function junitReport({ command, comparisons, failOn }: Report): string[] {
  const suites = comparisons.map((comparison) => ({ name: comparison.name, cases: casesOf(comparison, failOn) }));
  const elements = suites.flatMap(({ name, cases }) => [
    `<testsuite name="${xml(name)}" ${counts(cases)}>`,
    ...indent(cases.map((one) => caseElement(one, name))),
    '</testsuite>',
  ]);
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites name="mcp-lookout ${command}" ${counts(suites.flatMap(({ cases }) => cases))}>`,
    ...indent(elements),
    '</testsuites>',
  ];
}
