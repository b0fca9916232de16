import { plural, truncate } from '../../base/text.ts';
import type { Severity } from '../../drift/severity.ts';
import { exitOf, type GateResult } from '../gate/comparison.ts';
import { indent } from '../layout.ts';
import { safe } from '../terminal.ts';
import {
  acceptCommand,
  describeProblem,
  editsOf,
  type Item,
  itemsOf,
  proofsOf,
  type Report,
  tally,
  verdictOf,
} from './items.ts';

/** GitHub refuses a comment of more than 65,536 characters. */
const MAX_CHARACTERS = 60_000;
const MAX_PIECE = 2000;
const EDIT_TAGS = { same: ['', ''], removed: ['<del>', '</del>'], added: ['<ins>', '</ins>'] };

/** Remote text as prose that makes no markup, link, mention, issue reference or emoji. */
function prose(text: string): string {
  return safe(truncate(text, MAX_PIECE))
    .replace(/[\\`*[\]|~$]|(?<=\])\(|(?<![a-z\d])_|_(?![a-z\d])/gi, '\\$&')
    .replace(/[&<>]/g, (character) => ({ '&': '&amp;', '<': '&lt;' })[character] ?? '&gt;')
    .replace(/[@#:](?=\S)|www(?=\.)|\bGH(?=-\d)/gi, '$&&#8203;');
}

/** A code span is inert, unless its text could end it or a careless renderer could take it for markup. */
function code(text: string): string {
  const shown = safe(truncate(text, MAX_PIECE));
  return /[`<>|]|\]\(|^\s*$/.test(shown) ? `<code>${prose(text)}</code>` : `\`${shown}\``;
}

function itemBlock(item: Item): string {
  const edits = editsOf(item).map(({ kind, text }) => EDIT_TAGS[kind].join(prose(text)));
  const details = [
    ...proofsOf(item).map(([label, json]) => `- ${label}: ${code(json)}`),
    ...(edits.length > 0 ? [`- wording: ${edits.join('')}`] : []),
  ];
  return [`- **${item.severity}** ${code(item.tool)}: ${prose(item.message)}`, ...indent(details)].join('\n');
}

function headingLines(comparison: GateResult, failOn: Severity): string[] {
  const symbol = exitOf(comparison, failOn) ? '❌' : comparison.problem ? '⚠️' : '✅';
  const problem = comparison.problem ? [`Problem: ${prose(describeProblem(comparison))}`, ''] : [];
  return ['', `### ${symbol} ${code(comparison.name)}: ${tally(comparison.drift)}`, '', ...problem];
}

/** The first changes that fit in `budget` characters, which are the worst. */
function fittingBlocks(items: Item[], budget: number): string[] {
  const blocks: string[] = [];
  let left = budget;
  for (const item of items) {
    const block = itemBlock(item);
    left -= block.length + 1;
    if (left < 0)
      return [...blocks, `- … and ${plural(items.length - blocks.length, 'more change')}; see \`--format text\``];
    blocks.push(block);
  }
  return blocks;
}

export function markdownReport(report: Report): string[] {
  const { comparisons, failOn } = report;
  const room = MAX_CHARACTERS - comparisons.flatMap((comparison) => headingLines(comparison, failOn)).join('\n').length;
  const budget = room / comparisons.filter(({ drift }) => drift?.changed).length;
  const lines = comparisons.flatMap((comparison) => [
    ...headingLines(comparison, failOn),
    ...fittingBlocks(itemsOf(comparison.drift), budget),
  ]);
  const accept = acceptCommand(report);
  const verdict = verdictOf(report) + (accept ? ` To accept them: ${code(accept)}` : '');
  return ['## MCP tool drift', '', verdict, ...lines].filter((line, index, all) => line || all[index - 1]);
}
