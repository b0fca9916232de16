import { truncate } from '../base/text.ts';
import { type ChangeGroup, driftOutline, groupChanges, listNames, witnessesOf } from '../drift/describe.ts';
import type { Drift, WordDiff } from '../drift/model/drift.ts';
import { defang } from './defang.ts';

const SHOWN_CONTEXT = 30;

/** As `git diff --word-diff` writes it, with only a few of the unchanged words. */
function wordDiffText(parts: WordDiff): string {
  const texts = parts.map(({ kind, text }) => {
    if (kind !== 'same') return kind === 'added' ? `{+${text}+}` : `[-${text}-]`;
    const isLong = text.length > 2 * SHOWN_CONTEXT;
    return isLong ? `${truncate(text, SHOWN_CONTEXT)}${[...text].slice(-SHOWN_CONTEXT).join('')}` : text;
  });
  return texts.join('');
}

function changeLine(change: ChangeGroup): string {
  const { label, message, members, isText, wordDiff } = change;
  const titles = listNames([...new Set(members.map(({ title }) => title))], 3, (title) => defang(title, 64));
  return [
    `${titles} (${label}): ${defang(message, 240)}`,
    ...witnessesOf(change).map(({ short, value }) => `  ${short}: ${defang(JSON.stringify(value), 300)}`),
    ...(isText && wordDiff ? [`  ${defang(wordDiffText(wordDiff), 400)}`] : []),
  ].join('\n');
}

/** The worst first, so additions come after the changes. */
export function driftLines(drift: Drift | null): string[] {
  if (!drift) return [];
  const { lists, changes } = driftOutline(drift);
  const listLines = lists.map(({ label, names }) => `${label}: ${listNames(names, 8, (name) => defang(name, 64))}`);
  const changeLines = groupChanges(changes).map(changeLine);
  const additions = lists.at(-1)?.label === 'Added' ? listLines.splice(-1) : [];
  return [...listLines, ...changeLines, ...additions];
}
