import { plural } from '../../base/text.ts';
import type { Severity } from '../../drift/model/severity.ts';
import { EXIT, type ExitStatus, overallExit } from '../exit-status.ts';
import { exitOf, type GateResult } from '../gate/comparison.ts';
import { lockOption } from '../options.ts';

export interface Report {
  command: 'diff' | 'verify';
  comparisons: GateResult[];
  failOn: Severity;
  /** The file in the repository that annotations belong to. */
  file?: string;
}

export function describeProblem({ status, problem, optional }: GateResult): string {
  if (!problem) return '';
  const state = status && status !== 'up' && status !== problem.code ? `${status}, ` : '';
  return `${state}${problem.code}: ${problem.message}${optional ? ' (optional, so ignored)' : ''}`;
}

export const exitOfReport = ({ comparisons, failOn }: Report): ExitStatus =>
  overallExit(comparisons.map((comparison) => exitOf(comparison, failOn)));

/** The report in one sentence. It holds no text from a server, so it needs no escaping. */
export function verdictOf(report: Report): string {
  const { comparisons, failOn } = report;
  const level = failOn === 'breaking' ? failOn : `${failOn} or worse`;
  const exit = exitOfReport(report);
  if (exit === EXIT.ok)
    return comparisons.some(({ drift }) => drift?.changed) ? `Passed: no change is ${level}.` : 'Passed.';
  if (exit === EXIT.gateFailed) return `Failed: there are changes that are ${level}.`;
  const count = comparisons.filter(({ problem, optional }) => problem && !optional).length;
  return `Failed: ${plural(count, 'server')} unhealthy or not checked. This is not drift.`;
}

/** The command that accepts the changes on which `verify` failed. */
export function acceptCommand({ command, comparisons, failOn, file = '' }: Report): string | undefined {
  const failed = comparisons.filter((comparison) => exitOf(comparison, failOn) === EXIT.gateFailed);
  if (command !== 'verify' || failed.length === 0) return undefined;
  // The command is meant to be pasted, so a name that a shell or a page could interpret becomes a placeholder.
  const shellSafe = (text: string, placeholder: string): string => (/^[\w.][\w.:/-]*$/.test(text) ? text : placeholder);
  const updates = new Set(failed.map(({ name }) => ` --update ${shellSafe(name, 'NAME')}`));
  return `mcp-lookout lock${file === lockOption().defaultValue ? '' : ` --lock ${shellSafe(file, 'FILE')}`}${[...updates].join('')}`;
}
