import type { Drift } from '../../drift/drift.ts';
import { atLeast, type Severity } from '../../drift/severity.ts';
import { exitOf, type GateResult } from '../gate/comparison.ts';
import { indent } from '../layout.ts';
import { colors, safe } from '../terminal.ts';
import {
  acceptCommand,
  describeProblem,
  editsOf,
  exitOfReport,
  type Item,
  itemsOf,
  markEdit,
  proofsOf,
  type Report,
  tally,
  verdictOf,
} from './items.ts';

const { bold, dim, green, red, yellow } = colors;
const SEVERITY_COLOR = { breaking: red, risky: yellow, compatible: green, cosmetic: dim };
const EDIT_COLOR = { same: dim, removed: red, added: green };
const LABEL_WIDTH = 'compatible  '.length;

function itemLines(item: Item): string[] {
  const edits = editsOf(item).map(({ kind, text }) => EDIT_COLOR[kind](markEdit(kind, safe(text))));
  const details = [
    ...proofsOf(item).map(([label, json]) => `${dim(`${label}:`)} ${json}`),
    edits.join(''),
    item.path && atLeast(item.severity, 'risky') ? dim(`${item.rule} at ${safe(item.path)}`) : '',
  ];
  const label = SEVERITY_COLOR[item.severity](item.severity.padEnd(LABEL_WIDTH));
  return [`${label}${bold(safe(item.tool))}: ${safe(item.message)}`, ...indent(details.filter(Boolean), LABEL_WIDTH)];
}

export const driftLines = (drift: Drift | null): string[] => itemsOf(drift).flatMap(itemLines);

function comparisonLines(comparison: GateResult, failOn: Severity): string[] {
  const { name, drift, problem } = comparison;
  const symbol = exitOf(comparison, failOn) ? red('✖') : problem ? yellow('!') : green('✔');
  const body = [...(problem ? [safe(describeProblem(comparison))] : []), ...driftLines(drift)];
  const heading = `${symbol} ${bold(safe(name))}: ${tally(drift)}`;
  return body.length > 0 ? [heading, ...indent(body), ''] : [heading];
}

export function textReport(report: Report): string[] {
  const lines = report.comparisons.flatMap((comparison) => comparisonLines(comparison, report.failOn));
  const exit = exitOfReport(report);
  const accept = acceptCommand(report);
  const advice = accept ? ` To accept them: ${accept}` : '';
  return [...lines, ...(lines.at(-1) ? [''] : []), (exit ? red : green)(verdictOf(report)) + advice];
}
