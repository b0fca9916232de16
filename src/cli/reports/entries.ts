// Turns changes into the entries that every report lays out. The texts are the server's, and the caller escapes them.
import { groupBy } from '../../base/memo.ts';
import { plural, truncate } from '../../base/text.ts';
import { type ChangeGroup, groupChanges, type ItemChange, type Label, witnessesOf } from '../../drift/describe.ts';
import type { WordDiff } from '../../drift/model/drift.ts';
import { atLeast } from '../../drift/model/severity.ts';
import { jsonLine } from '../terminal.ts';

/** How much unchanged text is kept on each side of an edit. */
const CONTEXT_CHARACTERS = 40;
const EDIT_MARKS = { same: ['', ''], removed: ['[-', '-]'], added: ['{+', '+}'] };

export type Detail = { caption: string } & ({ json: string } | { edits: WordDiff });

/** One edit, however many items it was made to, or all the text changes of one item. */
export interface Entry {
  label: Label;
  titles: string[];
  message: string;
  details: Detail[];
  /** What the recorded calls say about it. */
  usageNote?: string;
  /** The rule and the path, for a change that may hurt callers. */
  location?: string;
  /** How many changes it stands for. */
  count: number;
}

/** The word diff, with long unchanged stretches cut. What came or went is kept whole, since that is what is reviewed. */
function editsOf(wordDiff: WordDiff): WordDiff {
  return wordDiff.map(({ kind, text }, index) => {
    if (kind !== 'same' || text.length <= 2 * CONTEXT_CHARACTERS) return { kind, text };
    const head = index === 0 ? '' : text.slice(0, CONTEXT_CHARACTERS).replace(/\S*$/, '');
    const tail = index === wordDiff.length - 1 ? '' : text.slice(-CONTEXT_CHARACTERS).replace(/^\S*/, '');
    return { kind, text: `${head}…${tail}` };
  });
}

/** The texts of a new item come as one word diff, in which each starts with its unchanged caption. */
function textDetails({ wordDiff = [], path }: ChangeGroup): Detail[] {
  if (path !== '') return [{ caption: '', edits: editsOf(wordDiff) }];
  const details: { caption: string; edits: WordDiff }[] = [];
  for (const part of wordDiff) {
    if (part.kind === 'same') details.push({ caption: part.text.trim().replace(/:$/, ''), edits: [] });
    else if (details.length > 0) details.at(-1)?.edits.push(part);
    else details.push({ caption: '', edits: [part] });
  }
  return details;
}

function entryOf(group: ChangeGroup): Entry {
  const { label, message, members, wordDiff, rule, path, severity, usageNote } = group;
  const titles = [...new Set(members.map(({ title }) => title))];
  const example = titles.length > 1 ? ` (${truncate(group.title, 64)})` : '';
  const witnesses = witnessesOf(group).map(({ label, value }) => ({ caption: label + example, json: jsonLine(value) }));
  // Cosmetic edits are grouped whatever their words, so the word diff of one would misstate the others.
  const showsEdits = wordDiff && (label !== 'cosmetic' || members.length === 1);
  return {
    label,
    titles,
    message,
    details: [...witnesses, ...(showsEdits ? textDetails(group) : [])],
    usageNote,
    location: path && atLeast(severity, 'risky') ? `${rule} at ${path}` : undefined,
    count: members.length,
  };
}

export const countOf = (entries: Entry[]): number => entries.reduce((sum, { count }) => sum + count, 0);

function mergeTexts(entries: Entry[]): Entry {
  const details = entries.flatMap(({ message, details }) =>
    details.map((detail) => ({
      ...detail,
      caption: detail.caption || message.replace(/ (changed|was added|was removed)$/, ''),
    })),
  );
  return {
    ...(entries[0] as Entry),
    message: `${plural(details.length, 'text')} changed`,
    details,
    count: countOf(entries),
  };
}

const RENAME_HINT = /^(.*) \(perhaps renamed to (.*)\)$/s;

function mergeRenames(entries: Entry[]): Entry {
  const [first] = entries as [Entry];
  const titles = entries.map(({ titles, message }) => `${titles.join()} → ${message.replace(RENAME_HINT, '$2')}`);
  return {
    ...first,
    titles,
    message: first.message.replace(RENAME_HINT, '$1, and perhaps renamed so'),
    count: countOf(entries),
  };
}

/** Keeps the order of `changes`. */
export function entriesOf(changes: ItemChange[]): Entry[] {
  const groups = groupBy(groupChanges(changes), (group) => {
    if (group.label === 'text change') return JSON.stringify([group.kind, group.names]);
    return group.rule === 'tool-removed' && !group.usageNote && RENAME_HINT.test(group.message)
      ? `renamed ${group.label}`
      : group;
  });
  return Array.from(groups.values(), (members) => {
    const entries = members.map(entryOf);
    const [first] = entries as [Entry];
    if (entries.length === 1) return first;
    return first.label === 'text change' ? mergeTexts(entries) : mergeRenames(entries);
  });
}

/** The changes that a report lists when they pass. A cosmetic one changes nothing, so it is only counted. */
export const withoutCosmetic = (changes: ItemChange[]): ItemChange[] =>
  changes.filter(({ label }) => label !== 'cosmetic');

/** Such as "2 breaking, 3 text changes". */
export function countByLabel(changes: ItemChange[]): string {
  const counts = Array.from(
    groupBy(changes, ({ label }) => label),
    ([label, { length }]) => (label === 'text change' ? plural(length, label) : `${length} ${label}`),
  );
  return counts.join(', ');
}

/** Marks an edit as `git diff --word-diff` does. */
export const markEdit = (kind: keyof typeof EDIT_MARKS, text: string): string => EDIT_MARKS[kind].join(text);

/** The lines under an entry, for formats without styles. */
export function plainDetails({ details, usageNote, location }: Entry): string[] {
  const lines = details.map((detail) => {
    const text = 'json' in detail ? detail.json : detail.edits.map(({ kind, text }) => markEdit(kind, text)).join('');
    return detail.caption ? `${detail.caption}: ${text}` : text;
  });
  return [...lines, ...[usageNote, location].filter((line) => line !== undefined)];
}
