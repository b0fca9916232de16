import { plural, truncate } from '../../base/text.ts';
import type { Change, Drift } from '../../drift/drift.ts';
import { SEVERITIES, type Severity, worstFirst } from '../../drift/severity.ts';
import { EXIT, type ExitStatus, overallExit } from '../exit-status.ts';
import { exitOf, type GateResult } from '../gate/comparison.ts';
import { lockOption } from '../options.ts';
import { jsonLine } from '../terminal.ts';

export interface Report {
  command: 'diff' | 'verify';
  comparisons: GateResult[];
  failOn: Severity;
  /** The file in the repository that annotations belong to. */
  file?: string;
}

export type Item = Change & { tool: string };

/** Of the unchanged text on each side of an edit. */
const CONTEXT_CHARACTERS = 40;

/** Every change of a drift, the worst first. Only the JSON report keeps the drift's own shape. */
export function itemsOf(drift: Drift | null): Item[] {
  if (!drift) return [];
  const newNames = new Map(drift.renamed.map(({ from, to }) => [from, to]));
  const items: Item[] = [
    ...drift.removed.map((tool): Item => {
      const hint = newNames.has(tool) ? `; it seems to be renamed to ${newNames.get(tool)}` : '';
      return { tool, rule: 'tool-removed', severity: 'breaking', path: '', message: `the tool was removed${hint}` };
    }),
    ...[...drift.modified, ...drift.flagged].flatMap(({ name, changes }) =>
      changes.map((change) => ({ ...change, tool: name })),
    ),
    ...drift.added.map(
      (tool): Item => ({ tool, rule: 'tool-added', severity: 'compatible', path: '', message: 'the tool was added' }),
    ),
  ];
  return items.sort(worstFirst);
}

/** Each witness as a label and one line of JSON. */
export function proofsOf({ witness, outputWitness }: Item): [string, string][] {
  const proofs: [string, unknown][] = [
    ['was valid, now refused', witness],
    ['may now be returned', outputWitness],
  ];
  return proofs.filter(([, value]) => value !== undefined).map(([label, value]) => [label, jsonLine(value)]);
}

/** The word diff with its long unchanged stretches cut. */
export function editsOf({ wordDiff = [] }: Item): NonNullable<Change['wordDiff']> {
  return wordDiff.map(({ kind, text }, index) => {
    if (kind !== 'same' || text.length <= 2 * CONTEXT_CHARACTERS) return { kind, text: truncate(text, 2000) };
    const head = index === 0 ? '' : text.slice(0, CONTEXT_CHARACTERS).replace(/\S*$/, '');
    const tail = index === wordDiff.length - 1 ? '' : text.slice(-CONTEXT_CHARACTERS).replace(/^\S*/, '');
    return { kind, text: `${head}…${tail}` };
  });
}

const EDIT_MARKS = { same: ['', ''], removed: ['[-', '-]'], added: ['{+', '+}'] };

/** As `git diff --word-diff` marks it. */
export const markEdit = (kind: keyof typeof EDIT_MARKS, text: string): string => EDIT_MARKS[kind].join(text);

/** The lines under a message, for formats without styles. Raw remote text. */
export function detailsOf(item: Item): string[] {
  const edits = editsOf(item).map(({ kind, text }) => markEdit(kind, text));
  return [item.path && `at ${item.path}`, ...proofsOf(item).map((proof) => proof.join(': ')), edits.join('')].filter(
    Boolean,
  );
}

/** `2 breaking, 1 cosmetic`, or why there is nothing to count. */
export function tally(drift: Drift | null): string {
  if (!drift) return 'not compared';
  const items = itemsOf(drift);
  const counts = SEVERITIES.toReversed().flatMap((severity) => {
    const count = items.filter((item) => item.severity === severity).length;
    return count > 0 ? [`${count} ${severity}`] : [];
  });
  return counts.join(', ') || 'no changes';
}

export function describeProblem({ status, problem, optional }: GateResult): string {
  if (!problem) return '';
  const state = status && status !== 'up' && status !== problem.code ? `${status}, ` : '';
  return `${state}${problem.code}: ${problem.message}${optional ? ' (optional, so forgiven)' : ''}`;
}

export const exitOfReport = ({ comparisons, failOn }: Report): ExitStatus =>
  overallExit(comparisons.map((comparison) => exitOf(comparison, failOn)));

/** The report in one sentence, all in our own words. */
export function verdictOf(report: Report): string {
  const { comparisons, failOn } = report;
  const level = failOn === 'breaking' ? failOn : `${failOn} or worse`;
  const exit = exitOfReport(report);
  if (exit === EXIT.fine)
    return comparisons.some(({ drift }) => drift?.changed) ? `Passed: no change is ${level}.` : 'Passed.';
  if (exit === EXIT.gateFailed) return `Failed: there are changes that are ${level}.`;
  const count = comparisons.filter(({ problem, optional }) => problem && !optional).length;
  return `Failed: ${plural(count, 'server')} unhealthy or not checked. This is not drift.`;
}

/** The command that accepts the changes on which `verify` failed. */
export function acceptCommand({ command, comparisons, failOn, file = '' }: Report): string | undefined {
  const failed = comparisons.filter((comparison) => exitOf(comparison, failOn) === EXIT.gateFailed);
  if (command !== 'verify' || failed.length === 0) return undefined;
  // It is there to be pasted, so it holds nothing that a shell or a page would interpret.
  const word = (text: string, otherwise: string): string => (/^[\w.][\w.:/-]*$/.test(text) ? text : otherwise);
  const updates = new Set(failed.map(({ name }) => ` --update ${word(name, 'NAME')}`));
  return `mcp-lookout lock${file === lockOption().defaultValue ? '' : ` --lock ${word(file, 'FILE')}`}${[...updates].join('')}`;
}
