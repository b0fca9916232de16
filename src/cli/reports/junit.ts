import { groupBy } from '../../base/memo.ts';
import type { ItemChange } from '../../drift/describe.ts';
import { EXIT } from '../exit-status.ts';
import type { JudgedServer } from '../gate/judge.ts';
import { indent } from '../layout.ts';
import { safe } from '../terminal.ts';
import { entriesOf, plainDetails } from './entries.ts';
import { describeProblem, headlineOf, problemDetails, type Report } from './verdict.ts';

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

function itemCases({ failing, passing }: JudgedServer): TestCase[] {
  const failed = new Set(failing);
  return Array.from(
    groupBy([...failing, ...passing], ({ title }) => title),
    ([name, changes]) => {
      // The most urgent failing change comes first, so it decides the outcome of its item's case.
      const [first] = changes as [ItemChange];
      const lines = entriesOf(changes).flatMap((entry) => [
        `${entry.label}: ${entry.message}`,
        ...indent(plainDetails(entry)),
      ]);
      return {
        name,
        outcome: failed.has(first) ? 'failure' : undefined,
        type: first.label,
        message: first.message,
        lines,
      };
    },
  );
}

function listingCase(server: JudgedServer): TestCase {
  const { problem, optional } = server;
  const notes = [headlineOf(server), ...server.notes];
  if (!problem) return { name: 'tools/list', lines: notes };
  const failure = problem.exit === EXIT.gateFailed ? 'failure' : 'error';
  return {
    name: 'tools/list',
    outcome: optional || problem.exit === EXIT.ok ? 'skipped' : failure,
    type: problem.code,
    message: describeProblem(server),
    lines: [...problemDetails(server), ...notes],
  };
}

/** One case for reading the server, one for each call, and one for each item that changed. */
function casesOf(server: JudgedServer): TestCase[] {
  const calls = (server.calls ?? []).map(({ name, ok, message }): TestCase => {
    const outcome = server.optional ? 'skipped' : 'error';
    return { name: `call ${name}`, outcome: ok ? undefined : outcome, type: 'mcp_call_failed', message: message ?? '' };
  });
  return [listingCase(server), ...calls, ...itemCases(server)];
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

export function junitReport({ command, servers }: Report): string[] {
  const suites = servers.map((server) => ({ name: server.name, cases: casesOf(server) }));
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
