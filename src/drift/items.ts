// The one place that flattens a drift: every part becomes a list of items, each with its changes.
import { pointerSteps } from '../base/json.ts';
import { groupBy } from '../base/memo.ts';
import { printable } from '../base/quote.ts';
import type { Change, ClientChange, Drift, ListDrift, TextChange, ToolUsage, WordDiff } from './model/drift.ts';
import { change } from './model/rules.ts';
import { atLeast, effectiveSeverity, highest, type Severity } from './model/severity.ts';
import { itemId, LIST_PARTS, LISTS, type ListPart, type Part } from './parts.ts';
import { usageNote } from './usage-wording.ts';

export const NOUNS = {
  tool: 'tool',
  prompt: 'prompt',
  resource: 'resource',
  resourceTemplate: 'resource template',
  instructions: 'instructions',
  capability: 'capability',
  client: 'client',
};

/** From the most to the least urgent. A text change needs review, whatever it does to callers. An unused
 * break is one that no recorded call meets. */
const LABELS = ['breaking', 'risky', 'text change', 'unused', 'compatible', 'cosmetic'] as const;
export type Label = (typeof LABELS)[number];

export function labelFor(severity: Severity, hasText: boolean): Label {
  return hasText && !atLeast(severity, 'risky') ? 'text change' : severity;
}

/** A comparator for `sort`. */
export function mostUrgentFirst(a: { label: Label }, b: { label: Label }): number {
  return LABELS.indexOf(a.label) - LABELS.indexOf(b.label);
}

interface ItemName {
  kind: keyof typeof NOUNS;
  name: string;
  /** `PART:NAME`, by which it is accepted or ignored. */
  id: string;
  /** What a report calls it: a tool's bare name, or such as "prompt triage" and "instructions". */
  title: string;
}

/** A change, with the item that it belongs to. Reports show its `label` in place of its severity. */
export type ItemChange = Change &
  ItemName & {
    label: Label;
    isText: boolean;
    /** What the recorded calls say about a break, to show under it. */
    usageNote?: string | undefined;
  };

/** One thing on a server that was removed, changed or added, or a client that the changes affect. */
export interface DriftItem extends ItemName {
  part: Part | 'clients';
  action: 'removed' | 'changed' | 'added';
  /** The highest of the action's own severity and those of `changes`. */
  severity: Severity;
  label: Label;
  /** What changed in it, the most urgent first. For an added item, what a person should review. */
  changes: ItemChange[];
  /** If it looks renamed: the new name of a removed item, or the old name of an added one. */
  otherName?: string;
  /** For a removed or changed tool, if the drift was held against recorded calls. */
  usage?: ToolUsage | undefined;
}

type BareItem = Pick<DriftItem, 'part' | 'kind' | 'name' | 'action' | 'otherName' | 'usage'> & {
  changes: Change[];
  title?: string;
};

const ACTION_SEVERITY = { removed: 'breaking', added: 'compatible', changed: 'cosmetic' } as const;
const TEXT_RULES = new Set(['wording-changed', 'model-instructions', 'hidden-characters']);

/** Such as "description" or "description of filter.tags". */
function subjectAt(path: string): string {
  const steps = pointerSteps(path.replace(/^\/inputSchema(?=\/properties\/)|\/properties(?=\/.*\/)/g, ''));
  const owner = steps
    .slice(0, -1)
    .join('.')
    .replace(/^arguments\.(\d+)$/, (_, index) => `argument ${Number(index) + 1}`);
  return `${printable(steps.at(-1) ?? 'more text')}${owner && ` of ${printable(owner)}`}`;
}

const isOnly = (kind: 'added' | 'removed', { wordDiff }: TextChange): boolean =>
  wordDiff.every((part) => part.kind === kind);

/** A text change that no other change reports, such as the description of a new parameter. */
function textAsChange(text: TextChange): Change {
  const verb = isOnly('added', text) ? 'was added' : isOnly('removed', text) ? 'was removed' : 'changed';
  return { ...change('wording-changed', text.path, `${subjectAt(text.path)} ${verb}`), wordDiff: text.wordDiff };
}

/** All the text of a new item is one thing to read, so it is one change with a line for each text. */
function newTextAsChanges(texts: TextChange[], kind: DriftItem['kind']): Change[] {
  if (texts.length < 2 || !texts.every((text) => isOnly('added', text))) return texts.map(textAsChange);
  const wordDiff = texts.flatMap(
    ({ path, wordDiff }, index): WordDiff => [
      { kind: 'same', text: `${index > 0 ? '\n' : ''}${subjectAt(path)}: ` },
      ...wordDiff,
    ],
  );
  return [{ ...change('wording-changed', '', `the new ${NOUNS[kind]} has text that the model reads`), wordDiff }];
}

function complete({ changes, ...item }: BareItem, texts: TextChange[]): DriftItem {
  const { part, kind, name, action } = item;
  const title = item.title ?? (kind === 'tool' || kind === 'instructions' ? name : `${NOUNS[kind]} ${name}`);
  const itemName = { kind, name, id: itemId(part, name), title };
  const unreported = new Map(texts.map((text) => [text.path, text]));
  const labelled = (found: Change, isText: boolean): ItemChange => ({
    ...found,
    ...itemName,
    isText,
    severity: effectiveSeverity(found),
    label: found.unused ? 'unused' : labelFor(found.severity, isText),
  });
  const reported = changes.map((found) => {
    const text = TEXT_RULES.has(found.rule) ? unreported.get(found.path) : undefined;
    if (!text) return labelled(found, false);
    unreported.delete(found.path);
    return labelled({ ...found, wordDiff: text.wordDiff }, true);
  });
  const others = [...unreported.values()];
  const textOnly = action === 'added' ? newTextAsChanges(others, kind) : others.map(textAsChange);
  const all = reported.concat(textOnly.map((found) => labelled(found, true)));
  const own = isUnusedRemoval(item) ? 'compatible' : ACTION_SEVERITY[action];
  const severity = highest([own, ...all.map((found) => found.severity)]) as Severity;
  const isUnused = severity === 'compatible' && (isUnusedRemoval(item) || all.some(({ unused }) => unused));
  const label = isUnused && texts.length === 0 ? 'unused' : labelFor(severity, texts.length > 0);
  // The counts are the whole tool's, so they are shown once, under its worst change to the input.
  const first = all.sort(mostUrgentFirst).find(({ path }) => path.startsWith('/inputSchema'));
  if (first && item.usage && !first.unused) first.usageNote = usageNote(item.usage);
  return { ...item, ...itemName, severity, label, changes: all };
}

export const isUnusedRemoval = ({ action, usage }: Pick<DriftItem, 'action' | 'usage'>): boolean =>
  action === 'removed' && usage?.calls === 0;

export function listDrift(drift: Drift, part: ListPart): ListDrift {
  return part === 'tools' ? drift : drift[part];
}

function listItems(drift: Drift, part: ListPart): BareItem[] {
  const { added, removed, modified, flagged = [] } = listDrift(drift, part);
  const renamed = part === 'tools' ? drift.renamed : [];
  const otherNames = new Map(renamed.flatMap(({ from, to }) => [[from, to] as const, [to, from] as const]));
  const usage = new Map(part === 'tools' ? drift.usage?.tools.map((tool) => [tool.name, tool]) : []);
  const concerns = new Map(flagged.map(({ name, changes }) => [name, changes]));
  const item = (action: DriftItem['action'], name: string, changes: Change[] = []): BareItem => ({
    part,
    kind: LISTS[part].kind,
    name,
    action,
    changes,
    otherName: otherNames.get(name),
    ...(usage.has(name) && { usage: usage.get(name) }),
  });
  return [
    ...removed.map((name) => item('removed', name)),
    ...modified.map(({ name, changes }) => item('changed', name, changes)),
    // A truncated drift may keep a flagged item whose name was cut from `added`.
    ...Array.from(new Set([...added, ...concerns.keys()]), (name) => item('added', name, concerns.get(name))),
  ];
}

/** The item that a change in `drift.server` belongs to: the instructions, or one capability. */
export function serverItemOf({ path }: Change): { part: 'instructions' | 'capabilities'; name: string } {
  const [part, name = ''] = pointerSteps(path);
  return part === 'instructions' ? { part, name: part } : { part: 'capabilities', name };
}

function serverItems({ server }: Drift): BareItem[] {
  const groups = groupBy(server, ({ path }) => path.split('/', 3).join('/'));
  return Array.from(groups.values(), (changes) => {
    const { part, name } = serverItemOf(changes[0] as Change);
    return { part, kind: part === 'instructions' ? part : 'capability', name, action: 'changed', changes };
  });
}

function clientItem({ id, name, after, reasons }: ClientChange): BareItem {
  const outcome = after === 'fails' ? 'now fails' : 'now loses tools';
  const messages = reasons.length > 0 ? reasons.map(({ message }) => `${outcome}: ${message}`) : [outcome];
  const changes = messages.map((message) => change('client-affected', '', message));
  return { part: 'clients', kind: 'client', name: id, title: name, action: 'changed', changes };
}

/** Every part of a drift. All reports are built on this, so a part that is added here shows in each. */
export function allItems(drift: Drift): DriftItem[] {
  const texts = groupBy(drift.textChanges, ({ kind, name }) => `${kind} ${name}`);
  return [
    ...LIST_PARTS.flatMap((part) => listItems(drift, part)),
    ...serverItems(drift),
    ...drift.clients.map(clientItem),
  ].map((item) => complete(item, texts.get(`${item.kind} ${item.name}`) ?? []));
}
