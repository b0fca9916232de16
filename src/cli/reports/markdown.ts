import { plural, truncate } from '../../base/text.ts';
import { listNames } from '../../drift/describe.ts';
import type { JudgedServer } from '../gate/judge.ts';
import { safe } from '../terminal.ts';
import { countByLabel, countOf, type Detail, type Entry, entriesOf, withoutCosmetic } from './entries.ts';
import {
  type Advice,
  headlineOf,
  hintsOf,
  markOf,
  notesOf,
  problemDetails,
  type Report,
  verdictOf,
} from './verdict.ts';

/** GitHub refuses a comment of more than 65,536 characters. */
const MAX_CHARACTERS = 60_000;
const MAX_TEXT_CHARACTERS = 2000;
const MAX_SERVERS = 100;
const MAX_NAMES = 10;
/** More lines of text changes than this are folded, so that they do not bury what breaks. */
const MAX_OPEN_TEXT_LINES = 8;
const MARKS = { failed: '❌', warning: '⚠️', skipped: '➖', passed: '✅' };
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

function detailText(detail: Detail): string {
  const text =
    'json' in detail
      ? code(detail.json)
      : detail.edits.map(({ kind, text }) => EDIT_TAGS[kind].join(prose(text))).join('');
  return detail.caption ? `${prose(detail.caption)}: ${text}` : text;
}

function entryBlock({ label, titles, message, details, usageNote }: Entry): string {
  const heading = `- **${label}** ${listNames(titles, MAX_NAMES, code)}: ${prose(message)}`;
  return [heading, ...details.map(detailText), ...(usageNote ? [prose(usageNote)] : [])].join('<br>');
}

/** Hands out the characters that a comment may have. */
class Budget {
  constructor(private left: number) {}

  /** As many entries as still fit. The most urgent come first, so they are the ones kept. */
  fit(entries: Entry[]): string[] {
    const blocks: string[] = [];
    for (const entry of entries) {
      const block = entryBlock(entry);
      if (block.length >= this.left) break;
      this.left -= block.length + 1;
      blocks.push(block);
    }
    const rest = countOf(entries.slice(blocks.length));
    return rest > 0 ? [...blocks, `- … and ${plural(rest, 'more change')}; see \`--format text --all\``] : blocks;
  }
}

const folded = (summary: string, blocks: string[]): string[] =>
  blocks.length > 0 ? ['', `<details><summary>${summary}</summary>`, '', ...blocks, '', '</details>'] : [];

function section(server: JudgedServer, budget: Budget, all: boolean): string[] {
  const { failing, passing } = server;
  const texts = failing.filter(({ label }) => label === 'text change');
  const severe = entriesOf(failing.filter(({ label }) => label !== 'text change'));
  const textEntries = entriesOf(texts);
  const isShort = textEntries.reduce((lines, { details }) => lines + 1 + details.length, 0) <= MAX_OPEN_TEXT_LINES;
  return [
    ...problemDetails(server).map((line) => `- ${prose(line)}`),
    ...budget.fit(severe),
    ...(isShort ? budget.fit(textEntries) : folded(`${countByLabel(texts)} to review`, budget.fit(textEntries))),
    ...folded(`Passing: ${countByLabel(passing)}`, budget.fit(entriesOf(all ? passing : withoutCosmetic(passing)))),
  ];
}

/** The command is one line that starts with our name, so nothing in it can end the block. */
const adviceLines = ({ purpose, command }: Advice): string[] => [`${purpose}:`, '', '```sh', command, '```'];

function serverLine(server: JudgedServer): string {
  const [headline, command] = [headlineOf(server), server.problem?.command];
  const text = command ? headline.split(command).map(prose).join(code(command)) : prose(headline);
  return `- ${MARKS[markOf(server)]} ${code(server.name)}: ${text}`;
}

/** Of too many servers, those that failed are kept first. */
function listedServers(servers: JudgedServer[]): JudgedServer[] {
  if (servers.length <= MAX_SERVERS) return servers;
  const rank = (server: JudgedServer): number => Object.keys(MARKS).indexOf(markOf(server));
  return servers.toSorted((a, b) => rank(a) - rank(b)).slice(0, MAX_SERVERS);
}

export function markdownReport(report: Report, all: boolean): string[] {
  const { advice } = report;
  const servers = listedServers(report.servers);
  const unlisted = report.servers.length - servers.length;
  const head = [
    '## MCP tool drift',
    '',
    `**${verdictOf(report)}**`,
    '',
    ...servers.map(serverLine),
    ...(unlisted > 0 ? [`- … and ${plural(unlisted, 'more server')}; see \`--format text\``] : []),
    '',
    ...notesOf(servers).flatMap((note) => [`> ${prose(note)}`, '']),
  ];
  const tail = [...hintsOf(report).flatMap((hint) => ['', prose(hint)]), '', ...(advice ? adviceLines(advice) : [])];
  const changed = servers.filter(({ drift }) => drift?.changed).length;
  const failed = servers.filter(({ failing }) => failing.length > 0).length;
  // Each section also has a heading and up to two folds.
  const available = MAX_CHARACTERS - [...head, ...tail].join('\n').length - 300 * changed;
  // A server that fails gets ten times the room of one that passes.
  const share = available / (changed + 9 * failed);
  const sections = servers.flatMap((server) => {
    const lines = section(server, new Budget(server.failing.length > 0 ? 10 * share : share), all);
    return lines.length > 0 ? ['', `### ${code(server.name)}`, '', ...lines] : [];
  });
  return [...head, ...sections, ...tail].filter(
    (line, index, lines) => line || (lines[index - 1] && index < lines.length - 1),
  );
}
