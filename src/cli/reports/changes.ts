import { truncate } from '../../base/text.ts';
import { driftChanges, type ItemChange, summaryBySeverity, witnessesOf } from '../../drift/describe.ts';
import type { Change, Drift } from '../../drift/model/drift.ts';
import { jsonLine } from '../terminal.ts';

/** How much unchanged text is kept on each side of an edit. */
const CONTEXT_CHARACTERS = 40;

const EDIT_MARKS = { same: ['', ''], removed: ['[-', '-]'], added: ['{+', '+}'] };

/** A server that could not be compared has a null drift. */
export const changesOf = (drift: Drift | null): ItemChange[] => (drift ? driftChanges(drift) : []);

export const summaryOf = (drift: Drift | null): string => (drift ? summaryBySeverity(drift) : 'not compared');

/** The word diff, with long unchanged stretches cut. */
export function editsOf({ wordDiff = [] }: Change): NonNullable<Change['wordDiff']> {
  return wordDiff.map(({ kind, text }, index) => {
    if (kind !== 'same' || text.length <= 2 * CONTEXT_CHARACTERS) return { kind, text: truncate(text, 2000) };
    const head = index === 0 ? '' : text.slice(0, CONTEXT_CHARACTERS).replace(/\S*$/, '');
    const tail = index === wordDiff.length - 1 ? '' : text.slice(-CONTEXT_CHARACTERS).replace(/^\S*/, '');
    return { kind, text: `${head}…${tail}` };
  });
}

/** Marks an edit as `git diff --word-diff` does. */
export const markEdit = (kind: keyof typeof EDIT_MARKS, text: string): string => EDIT_MARKS[kind].join(text);

/** The lines under a change's message, for formats without styles. The caller must escape them. */
export function detailsOf(change: Change): string[] {
  const witnesses = witnessesOf(change).map(({ label, value }) => `${label}: ${jsonLine(value)}`);
  const edits = editsOf(change).map(({ kind, text }) => markEdit(kind, text));
  return [change.path && `at ${change.path}`, ...witnesses, edits.join('')].filter(Boolean);
}
