import { type ItemChange, witnessesOf } from '../../drift/describe.ts';
import type { Drift } from '../../drift/model/drift.ts';
import { atLeast, type Severity } from '../../drift/model/severity.ts';
import { exitOf, type GateResult } from '../gate/comparison.ts';
import { indent } from '../layout.ts';
import { colors, jsonLine, safe } from '../terminal.ts';
import { changesOf, editsOf, markEdit, summaryOf } from './changes.ts';
import { acceptCommand, describeProblem, exitOfReport, type Report, verdictOf } from './verdict.ts';

const { bold, dim, green, red, yellow } = colors;
const SEVERITY_COLOR = { breaking: red, risky: yellow, compatible: green, cosmetic: dim };
const EDIT_COLOR = { same: dim, removed: red, added: green };
const LABEL_WIDTH = 'compatible  '.length;

function changeLines(change: ItemChange): string[] {
  const edits = editsOf(change).map(({ kind, text }) => EDIT_COLOR[kind](markEdit(kind, safe(text))));
  const details = [
    ...witnessesOf(change).map(({ label, value }) => `${dim(`${label}:`)} ${jsonLine(value)}`),
    edits.join(''),
    change.path && atLeast(change.severity, 'risky') ? dim(`${change.rule} at ${safe(change.path)}`) : '',
  ];
  const label = SEVERITY_COLOR[change.severity](change.severity.padEnd(LABEL_WIDTH));
  return [
    `${label}${bold(safe(change.name))}: ${safe(change.message)}`,
    ...indent(details.filter(Boolean), LABEL_WIDTH),
  ];
}

export const driftLines = (drift: Drift | null): string[] => changesOf(drift).flatMap(changeLines);

function comparisonLines(comparison: GateResult, failOn: Severity): string[] {
  const { name, drift, problem } = comparison;
  const symbol = exitOf(comparison, failOn) ? red('✖') : problem ? yellow('!') : green('✔');
  const body = [...(problem ? [safe(describeProblem(comparison))] : []), ...driftLines(drift)];
  const heading = `${symbol} ${bold(safe(name))}: ${summaryOf(drift)}`;
  return body.length > 0 ? [heading, ...indent(body), ''] : [heading];
}

export function textReport(report: Report): string[] {
  const lines = report.comparisons.flatMap((comparison) => comparisonLines(comparison, report.failOn));
  const exit = exitOfReport(report);
  const accept = acceptCommand(report);
  const advice = accept ? ` To accept them: ${accept}` : '';
  return [...lines, ...(lines.at(-1) ? [''] : []), (exit ? red : green)(verdictOf(report)) + advice];
}
