import { type Json, jsonKey, pointerTo } from '../../base/json.ts';
import { getOrCreate } from '../../base/memo.ts';
import { listOf, printable, quote } from '../../base/quote.ts';
import type { Budget } from '../logic/budget.ts';
import type { Change } from '../model/drift.ts';
import { change, type Rule } from '../model/rules.ts';
import { verbFor, wordingChange } from '../model/wording.ts';
import type { Difference } from './differences.ts';
import { FORMATS, FORMS, WORDING } from './keywords.ts';
import type { SchemaNode } from './node.ts';
import type { Variant } from './shape.ts';

interface Note {
  node: SchemaNode;
  value: Json;
}

/** Each keyword's distinct values at one position. */
type Notes = Map<string, Map<string, Note>>;

function ruleFor(keyword: string): Rule {
  if (keyword === 'default') return 'default-changed';
  if (FORMATS.has(keyword)) return 'format-changed';
  // A constraint that the dialect ignores may still be enforced, and a header changes what a client must send.
  if (FORMS.has(keyword) || keyword === 'x-mcp-header') return 'keyword-changed';
  return WORDING.has(keyword) ? 'wording-changed' : 'metadata-changed';
}

function notesOf(variants: Variant[], budget: Budget): Notes {
  const nodes = new Set(variants.flatMap((variant) => variant.allNodes));
  // The outermost default is the one that counts.
  const defaults = new Set(
    variants.flatMap((variant) => [variant.nodes.find(({ notes }) => 'default' in notes), ...variant.conditional]),
  );
  const notes: Notes = new Map();
  for (const node of nodes) {
    for (const [keyword, value] of Object.entries(node.notes)) {
      if (keyword === 'default' && !defaults.has(node)) continue;
      const key = jsonKey(value);
      budget.spend(0.5 + key.length / 64);
      getOrCreate(notes, keyword, () => new Map()).set(key, { node, value });
    }
  }
  return notes;
}

function onlyIn(notes: Notes, others: Notes, keyword: string): Note[] {
  return [...(notes.get(keyword) ?? [])].filter(([key]) => !others.get(keyword)?.has(key)).map(([, note]) => note);
}

function valueMessage(subject: string, removed: Note[], added: Note[]): string {
  const [was, is] = [removed, added].map((notes) =>
    listOf(
      notes.map(({ value }) => quote(value)),
      'or',
    ),
  );
  if (!was) return `${subject} is now ${is} (there was none)`;
  return is ? `${subject} changed from ${was} to ${is}` : `${subject} was removed (it was ${was})`;
}

/** Changes to the keywords that do not affect validity, in whichever of a position's nodes they are written. */
export function noteChanges(before: Variant[], after: Variant[], subject: string, budget: Budget): Difference[] {
  const [old, now] = [notesOf(before, budget), notesOf(after, budget)];
  return [...new Set([...old.keys(), ...now.keys()])].flatMap((keyword): Difference[] => {
    const [removed, added] = [onlyIn(old, now, keyword), onlyIn(now, old, keyword)];
    const first = added[0] ?? removed[0];
    if (!first) return [];
    const rule = ruleFor(keyword);
    const what = `${printable(keyword)} of ${subject}`;
    if (rule === 'metadata-changed') {
      return [
        change(rule, pointerTo(first.node.path, keyword), `${what} ${verbFor(removed[0]?.value, added[0]?.value)}`),
      ];
    }
    if (rule !== 'wording-changed') {
      return [{ ...change(rule, first.node.path, valueMessage(what, removed, added)), detail: keyword }];
    }
    // Text that was added or removed along with a union branch is part of that edit, and is not reported again.
    const count = (before.length === after.length ? Math.max : Math.min)(removed.length, added.length);
    return (added.length > removed.length ? added : removed).slice(0, count).map((note, index): Change => {
      const path = pointerTo((added[index] ?? note).node.path, keyword);
      return wordingChange(path, what, removed[index]?.value, added[index]?.value);
    });
  });
}
