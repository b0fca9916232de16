import { plural } from '../../base/text.ts';
import { driftChanges, type ItemChange, listNames } from '../../drift/describe.ts';
import type { Drift } from '../../drift/model/drift.ts';
import type { JudgedServer } from '../gate/judge.ts';
import { indent } from '../layout.ts';
import { colors, safe } from '../terminal.ts';
import { countByLabel, countOf, type Detail, type Entry, entriesOf, markEdit, withoutCosmetic } from './entries.ts';
import {
  exitOfReport,
  headlineOf,
  hintsOf,
  markOf,
  notesOf,
  problemDetails,
  type Report,
  verdictOf,
} from './verdict.ts';

const { bold, cyan, dim, green, red, yellow } = colors;
const LABEL_COLOR = {
  breaking: red,
  risky: yellow,
  'text change': cyan,
  unused: dim,
  compatible: green,
  cosmetic: dim,
};
const EDIT_COLOR = { same: dim, removed: red, added: green };
const MARKS = { failed: red('✖'), warning: yellow('!'), skipped: dim('-'), passed: green('✔') };
const LABEL_WIDTH = 'text change  '.length;

/** Without `--all`, what goes past these limits is only counted. The servers share the lines of text changes. */
const MAX_NAMES = 6;
const MAX_FAILING_ENTRIES = 20;
const MAX_TEXT_LINES = 16;
const MAX_PASSING_ENTRIES = 5;

function detailLine(detail: Detail): string {
  const text =
    'json' in detail
      ? detail.json
      : detail.edits.map(({ kind, text }) => EDIT_COLOR[kind](markEdit(kind, safe(text)))).join('');
  return detail.caption ? `${dim(`${safe(detail.caption)}:`)} ${text}` : text;
}

function entryLines({ label, titles, message, details, usageNote, location }: Entry, all: boolean): string[] {
  const names = listNames(titles, all ? titles.length : MAX_NAMES, (title) => bold(safe(title)));
  return [
    `${LABEL_COLOR[label](label.padEnd(LABEL_WIDTH))}${names}: ${safe(message)}`,
    ...indent(
      [...details.map(detailLine), ...(usageNote ? [safe(usageNote)] : []), ...(location ? [dim(safe(location))] : [])],
      LABEL_WIDTH,
    ),
  ];
}

const needsReview = ({ label }: ItemChange): boolean => label !== 'compatible' && label !== 'cosmetic';

/** The changes that pass: listed if they are few, and otherwise counted. */
function passingLines(changes: ItemChange[], all: boolean, maxEntries = MAX_PASSING_ENTRIES): string[] {
  const entries = entriesOf(all ? changes : withoutCosmetic(changes));
  const isListed = all || entries.length <= maxEntries;
  const counted = isListed ? changes.filter(({ label }) => !all && label === 'cosmetic') : changes;
  return [
    ...(isListed ? entries.flatMap((entry) => entryLines(entry, all)) : []),
    ...(counted.length > 0 ? [dim(`--all lists ${countByLabel(counted)}.`)] : []),
  ];
}

/** For someone who is accepting a drift: everything that needs review in full, then the rest. */
export function driftLines(drift: Drift | null, all = false): string[] {
  const changes = drift ? driftChanges(drift) : [];
  const reviewed = entriesOf(changes.filter(needsReview));
  const others = changes.filter((change) => !needsReview(change));
  return [...reviewed.flatMap((entry) => entryLines(entry, true)), ...passingLines(others, all)];
}

/** The first entries that fit the limits. */
function firstEntries(entries: Entry[], maxTextLines: number): Entry[] {
  let textLines = 0;
  const end = entries.findIndex(({ label, details }, index) => {
    const isFull = index === MAX_FAILING_ENTRIES || textLines >= maxTextLines;
    if (label === 'text change') textLines += 1 + details.length;
    return isFull;
  });
  return end < 0 ? entries : entries.slice(0, end);
}

function serverLines(server: JudgedServer, { servers }: Report, all: boolean): string[] {
  const failingServers = servers.filter(({ failing }) => failing.length > 0).length;
  const entries = entriesOf(server.failing);
  const shown = all ? entries : firstEntries(entries, MAX_TEXT_LINES / failingServers);
  const rest = countOf(entries.slice(shown.length));
  // Where several servers are listed and something fails, what passes is left to the count on each server's line.
  const showsPassing = all || servers.length === 1 || failingServers === 0;
  // What passes only because of a flag is still worth a look.
  const isExcused = ({ label }: ItemChange): boolean => label === 'unused' || label === 'risky';
  const [excused, others] = [server.passing.filter(isExcused), server.passing.filter((change) => !isExcused(change))];
  return [
    ...problemDetails(server).map(safe),
    ...shown.flatMap((entry) => entryLines(entry, all)),
    ...(rest > 0 ? [dim(`… and ${plural(rest, 'more failing change')}, which --all lists.`)] : []),
    ...passingLines(excused, all, MAX_FAILING_ENTRIES),
    ...(showsPassing ? passingLines(others, all) : []),
  ];
}

/** Blocks of lines, with an empty line between those that are not empty. */
export const paragraphs = (blocks: string[][]): string[] =>
  blocks.filter((lines) => lines.length > 0).flatMap((lines, index) => (index > 0 ? ['', ...lines] : lines));

export const noteLine = (note: string): string => `${yellow('note')} ${safe(note)}`;

export function textReport(report: Report, all: boolean): string[] {
  const { servers, advice } = report;
  const isSingle = servers.length === 1;
  const headlines = servers.map(
    (server) => `${MARKS[markOf(server)]} ${bold(safe(server.name))}: ${safe(headlineOf(server))}`,
  );
  const sections = servers.map((server) => {
    const lines = indent(serverLines(server, report, all));
    return isSingle || lines.length === 0 ? lines : [bold(safe(server.name)), ...lines];
  });
  return paragraphs([
    ...(isSingle ? [[...headlines, ...sections.flat()]] : [headlines, ...sections]),
    notesOf(servers).map(noteLine),
    [
      (exitOfReport(report) ? red : green)(verdictOf(report)),
      ...hintsOf(report).map(safe),
      ...(advice ? [`${advice.purpose}: ${advice.command}`] : []),
    ],
  ]);
}
