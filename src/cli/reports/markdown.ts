import { plural, truncate } from '../../base/text.ts';
import { type ItemChange, witnessesOf } from '../../drift/describe.ts';
import type { Severity } from '../../drift/model/severity.ts';
import { exitOf, type GateResult } from '../gate/comparison.ts';
import { indent } from '../layout.ts';
import { jsonLine, safe } from '../terminal.ts';
import { changesOf, editsOf, summaryOf } from './changes.ts';
import { acceptCommand, describeProblem, type Report, verdictOf } from './verdict.ts';

/** GitHub refuses a comment of more than 65,536 characters. */
const MAX_CHARACTERS = 60_000;
const MAX_TEXT_CHARACTERS = 2000;
const EDIT_TAGS = { same: ['', ''], removed: ['<del>', '</del>'], added: ['<ins>', '</ins>'] };

/** Escapes a server's text so that it makes no markup, link, mention, issue reference or emoji. */
function prose(text: string): string {
  return safe(truncate(text, MAX_TEXT_CHARACTERS))
    .replace(/[\\`*[\]|~$]|(?<=\])\(|(?<![a-z\d])_|_(?![a-z\d])/gi, '\\$&')
    .replace(/[&<>]/g, (character) => ({ '&': '&amp;', '<': '&lt;' })[character] ?? '&gt;')
    .replace(/[@#:](?=\S)|www(?=\.)|\bGH(?=-\d)/gi, '$&&#8203;');
}

/** A code span needs no escaping, unless its text could end the span or a lax renderer could read it as markup. */
function code(text: string): string {
  const shown = safe(truncate(text, MAX_TEXT_CHARACTERS));
  return /[`<>|]|\]\(|^\s*$/.test(shown) ? `<code>${prose(text)}</code>` : `\`${shown}\``;
}

function changeBlock(change: ItemChange): string {
  const edits = editsOf(change).map(({ kind, text }) => EDIT_TAGS[kind].join(prose(text)));
  const details = [
    ...witnessesOf(change).map(({ label, value }) => `- ${label}: ${code(jsonLine(value))}`),
    ...(edits.length > 0 ? [`- wording: ${edits.join('')}`] : []),
  ];
  return [`- **${change.severity}** ${code(change.name)}: ${prose(change.message)}`, ...indent(details)].join('\n');
}

function headingLines(comparison: GateResult, failOn: Severity): string[] {
  const symbol = exitOf(comparison, failOn) ? '❌' : comparison.problem ? '⚠️' : '✅';
  const problem = comparison.problem ? [`Problem: ${prose(describeProblem(comparison))}`, ''] : [];
  return ['', `### ${symbol} ${code(comparison.name)}: ${summaryOf(comparison.drift)}`, '', ...problem];
}

/** As many changes as fit in `budget` characters. The most severe come first, so they are the ones kept. */
function fittingBlocks(changes: ItemChange[], budget: number): string[] {
  const blocks: string[] = [];
  let left = budget;
  for (const change of changes) {
    const block = changeBlock(change);
    left -= block.length + 1;
    if (left < 0)
      return [...blocks, `- … and ${plural(changes.length - blocks.length, 'more change')}; see \`--format text\``];
    blocks.push(block);
  }
  return blocks;
}

export function markdownReport(report: Report): string[] {
  const { comparisons, failOn } = report;
  const available =
    MAX_CHARACTERS - comparisons.flatMap((comparison) => headingLines(comparison, failOn)).join('\n').length;
  const budget = available / comparisons.filter(({ drift }) => drift?.changed).length;
  const lines = comparisons.flatMap((comparison) => [
    ...headingLines(comparison, failOn),
    ...fittingBlocks(changesOf(comparison.drift), budget),
  ]);
  const accept = acceptCommand(report);
  const verdict = verdictOf(report) + (accept ? ` To accept them: ${code(accept)}` : '');
  return ['## MCP tool drift', '', verdict, ...lines].filter((line, index, all) => line || all[index - 1]);
}
