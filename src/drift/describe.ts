// The one place that flattens a drift and puts it into words. The CLI, alerts, incidents and pages only lay the result
// out, and each escapes it for its own medium: names, messages and witnesses hold the server's text as it came.
import { groupBy } from '../base/memo.ts';
import { plural } from '../base/text.ts';
import type { Change, Drift } from './model/drift.ts';
import { type Severity, worstFirst } from './model/severity.ts';

/** One thing on a server that was removed, changed or added. */
export interface DriftItem {
  /** Also the noun that reports use for it. */
  kind: 'tool';
  name: string;
  action: 'removed' | 'changed' | 'added';
  /** The highest of the action's own severity and those of `changes`. */
  severity: Severity;
  /** What changed in it. For an added item, what a person should review. */
  changes: Change[];
  /** If it looks renamed: the new name of a removed item, or the old name of an added one. */
  otherName?: string;
}

/** A change, with the name of the item that it belongs to. */
export type ItemChange = Change & { name: string };

type ListDrift = Pick<Drift, 'added' | 'removed' | 'renamed' | 'modified' | 'flagged'>;

const ACTION_SEVERITY = { removed: 'breaking', added: 'compatible' } as const;

function listItems(kind: DriftItem['kind'], { added, removed, renamed, modified, flagged }: ListDrift): DriftItem[] {
  const otherNames = new Map(renamed.flatMap(({ from, to }) => [[from, to] as const, [to, from] as const]));
  const flaggedByName = new Map(flagged.map((entry) => [entry.name, entry]));
  const item = (action: keyof typeof ACTION_SEVERITY, name: string): DriftItem => {
    const { severity = ACTION_SEVERITY[action], changes = [] } = flaggedByName.get(name) ?? {};
    return { kind, name, action, severity, changes, otherName: otherNames.get(name) };
  };
  // A truncated drift may keep a flagged item whose name was cut from `added`.
  const addedNames = new Set(added);
  const onlyFlagged = [...flaggedByName.keys()].filter((name) => !addedNames.has(name));
  return [
    ...removed.map((name) => item('removed', name)),
    ...modified.map(({ name, severity, changes }): DriftItem => ({ kind, name, action: 'changed', severity, changes })),
    ...[...added, ...onlyFlagged].map((name) => item('added', name)),
  ];
}

/** Every part of a drift. Everything below is built on this, so a part that is added here shows in every report. */
function allItems(drift: Drift): DriftItem[] {
  return listItems('tool', drift);
}

/** Every item that a drift touches, the most severe first. */
export function driftItems(drift: Drift): DriftItem[] {
  return allItems(drift).sort(worstFirst);
}

function renameHint({ action, otherName }: DriftItem): string | undefined {
  if (otherName === undefined) return undefined;
  return action === 'removed' ? `renamed to ${otherName}` : `the new name of ${otherName}`;
}

/** A sentence to show under an item's name, if there is anything to add to its action and changes. */
export function itemNote(item: DriftItem): string | undefined {
  const hint = renameHint(item);
  if (hint) return `Perhaps ${hint}.`;
  return item.action === 'removed' ? 'Every call to it now fails.' : undefined;
}

const innerChanges = ({ name, changes }: DriftItem): ItemChange[] => changes.map((change) => ({ ...change, name }));

/** An item's removal or addition, in the form of a change. */
function actionChanges(item: DriftItem): ItemChange[] {
  const { kind, name, action } = item;
  if (action === 'changed') return [];
  const hint = action === 'removed' && renameHint(item);
  const message = `the ${kind} was ${action}${hint ? ` (perhaps ${hint})` : ''}`;
  return [{ name, rule: `${kind}-${action}`, severity: ACTION_SEVERITY[action], path: '', message }];
}

/** Every change of a drift, removals and additions included, the most severe first. */
export function driftChanges(drift: Drift): ItemChange[] {
  return allItems(drift)
    .flatMap((item) => [...innerChanges(item), ...actionChanges(item)])
    .sort(worstFirst);
}

/** The short form of `driftChanges`: removals, renames and additions as lists of names, then the other changes. */
export function driftOutline(drift: Drift): { lists: { label: string; names: string[] }[]; changes: ItemChange[] } {
  const items = allItems(drift);
  const removed = items.filter(({ action }) => action === 'removed');
  const renames = removed.flatMap(({ name, otherName }) => (otherName === undefined ? [] : `${name} → ${otherName}`));
  const lists = [
    { label: `Removed (${ACTION_SEVERITY.removed})`, names: removed.map(({ name }) => name) },
    { label: 'Perhaps renamed', names: renames },
    { label: 'Added', names: items.filter(({ action }) => action === 'added').map(({ name }) => name) },
  ];
  return {
    lists: lists.filter(({ names }) => names.length > 0),
    changes: items.flatMap(innerChanges).sort(worstFirst),
  };
}

/** What a witness shows, at three lengths: for a chat message, a line of a report, and a caption on a page. */
const WITNESS_LABELS = {
  witness: {
    short: 'Now refused',
    label: 'was valid, now refused',
    caption: 'This call was valid, and is now refused',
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

function byKindAndAction(drift: Drift): (Pick<DriftItem, 'kind' | 'action'> & { names: string[] })[] {
  return [...groupBy(allItems(drift), ({ kind, action }) => `${kind} ${action}`).values()].map((items) => {
    const { kind, action } = items[0] as DriftItem;
    return { kind, action, names: items.map(({ name }) => name) };
  });
}

/** Such as "removed fetch; changed search, list". */
export function summaryByName(drift: Drift): string {
  return byKindAndAction(drift)
    .map(({ action, names }) => `${action} ${listNames(names, 3, (name) => name.slice(0, 64))}`)
    .join('; ');
}

/** Such as "1 tool removed, 2 changed". */
export function summaryByAction(drift: Drift, format: (count: number) => string): string {
  const counts = byKindAndAction(drift).map(({ kind, action, names: { length } }, index, groups) => {
    const isSameKind = groups[index - 1]?.kind === kind;
    return `${isSameKind ? format(length) : plural(length, kind, format)} ${action}`;
  });
  return counts.join(', ') || 'No change';
}

/** Such as "2 breaking, 1 cosmetic". */
export function summaryBySeverity(drift: Drift): string {
  const groups = groupBy(driftChanges(drift), ({ severity }) => severity);
  return Array.from(groups, ([severity, { length }]) => `${length} ${severity}`).join(', ') || 'no changes';
}
