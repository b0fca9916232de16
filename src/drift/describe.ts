// The one place that puts a drift into words. The CLI, alerts, incidents and pages only lay the result out, and each
// escapes it for its own medium: names, messages and witnesses hold the server's text as it came.
import { groupBy } from '../base/memo.ts';
import { plural } from '../base/text.ts';
import {
  allItems,
  type DriftItem,
  type ItemChange,
  isUnusedRemoval,
  type Label,
  labelFor,
  mostUrgentFirst,
  NOUNS,
} from './items.ts';
import type { Change, Drift } from './model/drift.ts';
import { usageNote } from './usage-wording.ts';

export type { DriftItem, ItemChange, Label } from './items.ts';
export { usageSummary } from './usage-wording.ts';

/** Every item that a drift touches, the most urgent first. */
export function driftItems(drift: Drift): DriftItem[] {
  return allItems(drift).sort(mostUrgentFirst);
}

function renameHint({ action, otherName }: DriftItem): string | undefined {
  if (otherName === undefined) return undefined;
  return action === 'removed' ? `renamed to ${otherName}` : `the new name of ${otherName}`;
}

/** A sentence to show under an item's name, if there is anything to add to its action and changes. */
export function itemNote(item: DriftItem): string | undefined {
  const hint = renameHint(item);
  if (hint) return `Perhaps ${hint}.`;
  if (item.action !== 'removed') return undefined;
  return item.kind === 'tool' ? 'Every call to it now fails.' : 'Every request for it now fails.';
}

/** An item's removal or addition, in the form of a change. */
function actionChanges(item: DriftItem): ItemChange[] {
  const { kind, name, id, title, action, usage } = item;
  if (action === 'changed') return [];
  const hint = action === 'removed' && renameHint(item);
  const message = `the ${NOUNS[kind]} was ${action}${hint ? ` (perhaps ${hint})` : ''}`;
  const rule = `${NOUNS[kind].replace(' ', '-')}-${action}`;
  const common = { kind, name, id, title, rule, isText: false, path: '', message };
  if (isUnusedRemoval(item)) return [{ ...common, severity: 'compatible', label: 'unused', unused: true }];
  const severity = action === 'removed' ? 'breaking' : 'compatible';
  return [{ ...common, severity, label: severity, ...(usage && { usageNote: usageNote(usage) }) }];
}

/** Every change of a drift, with removals, additions and text changes, the most urgent first. */
export function driftChanges(drift: Drift): ItemChange[] {
  return allItems(drift)
    .flatMap((item) => [...item.changes, ...actionChanges(item)])
    .sort(mostUrgentFirst);
}

/** One edit and every item that it was made to. The witness and the word diff are those of the first. */
export type ChangeGroup<C extends ItemChange = ItemChange> = C & { names: string[]; members: C[] };

/** Says one edit to many items once, and keeps the order. Texts are one edit if the same words came and went. */
export function groupChanges<C extends ItemChange>(changes: readonly C[]): ChangeGroup<C>[] {
  const editOf = ({ kind, label, rule, message, usageNote, wordDiff = [] }: C): string => {
    const words = wordDiff.filter((part) => part.kind !== 'same').map((part) => [part.kind, part.text.trim()]);
    return JSON.stringify([kind, label, rule, message, usageNote, label === 'cosmetic' ? [] : words]);
  };
  return Array.from(groupBy(changes, editOf).values(), (members) => ({
    ...(members[0] as C),
    names: [...new Set(members.map(({ name }) => name))],
    members,
  }));
}

/** The short form of `driftChanges`: removals, renames and additions as lists of names, then the other changes. */
export function driftOutline(drift: Drift): { lists: { label: string; names: string[] }[]; changes: ItemChange[] } {
  const items = allItems(drift);
  const removed = items.filter(({ action }) => action === 'removed');
  const renames = removed.flatMap(({ name, otherName }) => (otherName === undefined ? [] : `${name} → ${otherName}`));
  const lists = [
    { label: 'Removed (breaking)', names: removed.map(({ title }) => title) },
    { label: 'Perhaps renamed', names: renames },
    { label: 'Added', names: items.filter(({ action }) => action === 'added').map(({ title }) => title) },
  ];
  return {
    lists: lists.filter(({ names }) => names.length > 0),
    changes: items.flatMap(({ changes }) => changes).sort(mostUrgentFirst),
  };
}

/** What a witness shows, at three lengths: for a chat message, a line of a report, and a caption on a page. */
const WITNESS_LABELS = {
  witness: {
    short: 'The new schema refuses',
    label: 'the new schema refuses',
    caption: 'The old schema accepts this call, and the new schema refuses it',
  },
  outputWitness: {
    short: 'May now return',
    label: 'may now be returned',
    caption: 'This result is now possible, and was not before',
  },
};

export type LabelledWitness = typeof WITNESS_LABELS.witness & { value: unknown };

export function witnessesOf(change: Change): LabelledWitness[] {
  return (['witness', 'outputWitness'] as const)
    .filter((key) => change[key] !== undefined)
    .map((key) => ({ ...WITNESS_LABELS[key], value: change[key] }));
}

/** Such as "a, b and 3 more". `show` shortens or escapes one name. */
export function listNames(names: string[], max: number, show: (name: string) => string): string {
  const shown = names.slice(0, max).map((name) => show(name));
  return `${shown.join(', ')}${names.length > max ? ` and ${names.length - max} more` : ''}`;
}

/** Such as "removed fetch; changed search, prompt triage", the most urgent first. */
export function summaryByName(drift: Drift): string {
  return Array.from(
    groupBy(driftItems(drift), ({ action }) => action),
    ([action, items]) => {
      const titles = items.map(({ title }) => title);
      return `${action} ${listNames(titles, 3, (title) => title.slice(0, 64))}`;
    },
  ).join('; ');
}

/** Such as "1 tool removed, 2 changed, instructions changed". */
export function summaryByAction(drift: Drift, format: (count: number) => string): string {
  const groups = [...groupBy(allItems(drift), ({ kind, action }) => `${kind} ${action}`).values()];
  const counts = groups.map((items, index) => {
    const { kind, action } = items[0] as DriftItem;
    if (kind === 'instructions') return 'instructions changed';
    if (kind === 'client') return `${plural(items.length, kind, format)} affected`;
    if (kind === 'capability') return `${format(items.length)} ${items.length > 1 ? 'capabilities' : kind} changed`;
    const isSameKind = groups[index - 1]?.[0]?.kind === kind;
    return `${isSameKind ? format(items.length) : plural(items.length, NOUNS[kind], format)} ${action}`;
  });
  return counts.join(', ') || 'No change';
}

/** Such as "2 breaking, 3 text changes, 1 cosmetic". */
export function summaryBySeverity(drift: Drift): string {
  const counts = Array.from(
    groupBy(driftChanges(drift), ({ label }) => label),
    ([label, { length }]) => (label === 'text change' ? plural(length, label) : `${length} ${label}`),
  );
  return counts.join(', ') || 'no changes';
}

/** What a report calls a whole drift: its severity, or "text change" where that is the more urgent. */
export function driftLabel(drift: Drift): Label | null {
  return drift.severity && labelFor(drift.severity, drift.textChanges.length > 0);
}
