import { type JsonObject, jsonEqual, pointerSteps } from '../base/json.ts';
import { groupBy } from '../base/memo.ts';
import type { Steps } from '../base/steps.ts';
import { capabilityChanges } from './capabilities.ts';
import { comparedResources } from './data-resources.ts';
import { compareEntrySteps, newEntryConcerns } from './entry-diff.ts';
import { NOUNS } from './items.ts';
import { Budget } from './logic/budget.ts';
import type { Change, Drift, ListDrift, TextChange, ToolDrift } from './model/drift.ts';
import { change } from './model/rules.ts';
import { highest, worstFirst } from './model/severity.ts';
import { LISTS, type ListPart, nameOf, partOf } from './parts.ts';
import { Patterns } from './pattern/patterns.ts';
import { guessRenamesSteps } from './renames.ts';
import type { Workspace } from './schema/compare.ts';
import { canonicalEntries, type Snapshot } from './snapshot.ts';
import { summarize } from './summary.ts';
import { textChangesSteps } from './text-changes.ts';
import type { Tool } from './tool-list.ts';

/** How many entries of the same name are compared. A duplicate name is reported anyway, so a person will look at the rest. */
const MAX_DUPLICATES = 4;

/** What the comparisons of one pair of snapshots share. */
interface Comparison extends Workspace {
  textChanges: TextChange[][];
}

function entryDrift(name: string, changes: Change[]): ToolDrift[] {
  const severity = highest(changes.map((found) => found.severity));
  if (!severity) return [];
  const fields = new Set(changes.flatMap(({ path }) => pointerSteps(path.split('/', 2).join('/'))));
  return [{ name, fields: [...fields].sort(), severity, changes: changes.toSorted(worstFirst) }];
}

function duplicateChanges(part: ListPart, before: number, after: number): Change[] {
  const { kind, key } = LISTS[part];
  if (after > 1) {
    return [
      change('duplicate-name-added', `/${key}`, `${after} ${NOUNS[kind]}s have this ${key}, and a client may use any`),
    ];
  }
  return before > 1 ? [change('duplicate-name-removed', `/${key}`, `only one ${NOUNS[kind]} has this ${key} now`)] : [];
}

/** A client may have used any of the old entries of one name, and may now use any of the new ones. */
function* compareSameNameSteps(
  part: ListPart,
  before: JsonObject[],
  after: JsonObject[],
  workspace: Workspace,
): Steps<Change[]> {
  if (jsonEqual(before, after)) return [];
  const notIn = (entries: JsonObject[], others: JsonObject[]): JsonObject[] =>
    entries.slice(0, MAX_DUPLICATES).filter((entry) => !others.some((other) => jsonEqual(entry, other)));
  const [onlyOld, onlyNew] = [notIn(before, after), notIn(after, before)];
  let changes = duplicateChanges(part, before.length, after.length);
  for (let index = 0; index < Math.max(onlyOld.length, onlyNew.length); index++) {
    const [old, now] = [onlyOld[index] ?? before[0], onlyNew[index] ?? after[0]] as [JsonObject, JsonObject];
    changes = changes.concat(yield* compareEntrySteps(part, old, now, workspace));
  }
  return changes;
}

type FullListDrift = Required<ListDrift> & Pick<Drift, 'renamed'>;

function* diffListSteps(
  part: ListPart,
  before: readonly JsonObject[],
  after: readonly JsonObject[],
  comparison: Comparison,
): Steps<FullListDrift> {
  const old = groupBy(before, (entry) => nameOf(part, entry));
  const now = groupBy(after, (entry) => nameOf(part, entry));
  const names = [...now.keys()].sort();
  const added = names.filter((name) => !old.has(name));
  const removed = [...old.keys()].filter((name) => !now.has(name)).sort();
  const firstOf = (entries: typeof old, list: string[]): Tool[] => list.map((name) => entries.get(name)?.[0] as Tool);
  const renamed = part === 'tools' ? yield* guessRenamesSteps(firstOf(old, removed), firstOf(now, added)) : [];
  const oldNames = new Map(renamed.map(({ from, to }) => [to, from]));

  const drift: FullListDrift = { added, removed, renamed, modified: [], flagged: [] };
  for (const name of names) {
    yield;
    const [listed, lists] = [old.get(oldNames.get(name) ?? name) ?? [], now.get(name) ?? []];
    if (jsonEqual(listed, lists)) continue;
    const [was, is] = [canonicalEntries(part, listed), canonicalEntries(part, lists)];
    const changes = old.has(name)
      ? yield* compareSameNameSteps(part, was, is, comparison)
      : duplicateChanges(part, 0, is.length).concat(is.flatMap(newEntryConcerns));
    drift[old.has(name) ? 'modified' : 'flagged'].push(...entryDrift(name, changes));
    comparison.textChanges.push(yield* textChangesSteps({ kind: LISTS[part].kind, name }, was, is, changes));
  }
  return drift;
}

/** A list other than the tools. It is compared only if both snapshots know it. */
function* diffOtherListSteps(
  part: Exclude<ListPart, 'tools'>,
  snapshots: Snapshot[],
  comparison: Comparison,
): Steps<ListDrift> {
  // A resource is data if a template of either side matches it, or a new template would make resources look removed.
  const templates = snapshots.flatMap(({ resourceTemplates = [] }) => resourceTemplates);
  const [before, after] = snapshots.map((snapshot) =>
    part === 'resources' ? comparedResources(partOf(snapshot, part), templates) : partOf(snapshot, part),
  );
  if (!before || !after) return { added: [], removed: [], modified: [] };
  const { added, removed, modified, flagged } = yield* diffListSteps(part, before, after, comparison);
  return { added, removed, modified, ...(flagged.length > 0 && { flagged }) };
}

function* instructionChangesSteps(before: Snapshot, after: Snapshot, comparison: Comparison): Steps<Change[]> {
  if (before.instructions === undefined || after.instructions === undefined) return [];
  const [old, now] = [before, after].map(
    ({ instructions }): JsonObject => (instructions === null ? {} : { instructions: instructions as string }),
  ) as [JsonObject, JsonObject];
  const item = { kind: 'instructions', name: 'instructions' } as const;
  comparison.textChanges.push(yield* textChangesSteps(item, [old], [now], []));
  return yield* compareEntrySteps('instructions', old, now, comparison);
}

/**
 * Compares the parts that both snapshots know, with work that is bounded by their size. It yields after each item, and
 * within the comparison of a changed one.
 */
export function* diffSnapshotsSteps(before: Snapshot, after: Snapshot): Steps<Drift> {
  const budget = new Budget();
  const comparison: Comparison = { budget, patterns: new Patterns(budget), textChanges: [] };
  const instructions = yield* instructionChangesSteps(before, after, comparison);
  return summarize({
    ...(yield* diffListSteps('tools', before.tools, after.tools, comparison)),
    prompts: yield* diffOtherListSteps('prompts', [before, after], comparison),
    resources: yield* diffOtherListSteps('resources', [before, after], comparison),
    resourceTemplates: yield* diffOtherListSteps('resourceTemplates', [before, after], comparison),
    server: instructions.concat(capabilityChanges(before, after)).sort(worstFirst),
    textChanges: comparison.textChanges.flat(),
  });
}
