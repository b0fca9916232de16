import { jsonEqual, pointerSteps } from '../base/json.ts';
import { groupBy } from '../base/memo.ts';
import { mapSteps, runSync, type Steps } from '../base/steps.ts';
import { Budget } from './logic/budget.ts';
import type { Change, Drift, ToolDrift } from './model/drift.ts';
import { change } from './model/rules.ts';
import { highest, worstFirst } from './model/severity.ts';
import { Patterns } from './pattern/patterns.ts';
import { guessRenamesSteps } from './renames.ts';
import type { Workspace } from './schema/compare.ts';
import type { Snapshot } from './snapshot.ts';
import { summarize } from './summary.ts';
import { compareToolSteps, newToolConcerns } from './tool-diff.ts';
import { canonicalTools, type Tool } from './tool-list.ts';

/** How many tools of the same name are compared. A duplicate name is reported anyway, so a person will look at the rest. */
const MAX_DUPLICATES = 4;

const fieldOf = ({ path }: Change): string[] => pointerSteps(path).slice(0, 1);

function toolDrift(name: string, changes: Change[]): ToolDrift[] {
  const severity = highest(changes.map((found) => found.severity));
  if (!severity) return [];
  return [
    { name, fields: [...new Set(changes.flatMap(fieldOf))].sort(), severity, changes: changes.toSorted(worstFirst) },
  ];
}

function duplicateChanges(before: number, after: number): Change[] {
  if (after > 1)
    return [change('duplicate-name-added', '/name', `${after} tools have this name, and a client may use any`)];
  return before > 1 ? [change('duplicate-name-removed', '/name', 'only one tool has this name now')] : [];
}

/** A client may have used any of the old tools of one name, and may now use any of the new ones. */
function* compareSameNameSteps(before: Tool[], after: Tool[], workspace: Workspace): Steps<Change[]> {
  if (jsonEqual(before, after)) return [];
  const [oldTools, newTools] = [canonicalTools(before), canonicalTools(after)];
  if (jsonEqual(oldTools, newTools)) return [];
  const notIn = (tools: Tool[], others: Tool[]): Tool[] =>
    tools.slice(0, MAX_DUPLICATES).filter((tool) => !others.some((other) => jsonEqual(tool, other)));
  const [onlyOld, onlyNew] = [notIn(oldTools, newTools), notIn(newTools, oldTools)];
  let changes = duplicateChanges(oldTools.length, newTools.length);
  for (let index = 0; index < Math.max(onlyOld.length, onlyNew.length); index++) {
    const [old, now] = [onlyOld[index] ?? oldTools[0], onlyNew[index] ?? newTools[0]] as [Tool, Tool];
    changes = changes.concat(yield* compareToolSteps(old, now, workspace));
  }
  return changes;
}

/** As `diffTools`, but it yields after each tool, and within the comparison of a changed one. */
export function* diffToolsSteps(before: readonly Tool[], after: readonly Tool[]): Steps<Drift> {
  const budget = new Budget();
  const workspace = { budget, patterns: new Patterns(budget) };
  const old = groupBy(before, ({ name }) => name);
  const now = groupBy(after, ({ name }) => name);
  const names = [...now.keys()].sort();
  const added = names.filter((name) => !old.has(name));
  const removed = [...old.keys()].filter((name) => !now.has(name)).sort();
  const named = (tools: typeof old, name: string): Tool[] => tools.get(name) ?? [];
  const firstOf = (tools: typeof old, list: string[]): Tool[] => list.flatMap((name) => named(tools, name).slice(0, 1));

  const renamed = yield* guessRenamesSteps(firstOf(old, removed), firstOf(now, added));
  const modified: ToolDrift[] = [];
  for (const name of names.filter((name) => old.has(name))) {
    modified.push(...toolDrift(name, yield* compareSameNameSteps(named(old, name), named(now, name), workspace)));
    yield;
  }
  const flagged = yield* mapSteps(added, (name) => {
    const tools = named(now, name);
    return toolDrift(name, duplicateChanges(0, tools.length).concat(tools.flatMap(newToolConcerns)));
  });
  return summarize({ added, removed, renamed, modified, flagged: flagged.flat() });
}

/** Compares two whole tool lists. Pure and synchronous, and its work is bounded by the size of the lists. */
export function diffTools(before: readonly Tool[], after: readonly Tool[]): Drift {
  return runSync(diffToolsSteps(before, after));
}

/** Runs the comparer of each part of a snapshot. */
export function diffSnapshotsSteps(before: Snapshot, after: Snapshot): Steps<Drift> {
  return diffToolsSteps(before.tools, after.tools);
}

export function diffSnapshots(before: Snapshot, after: Snapshot): Drift {
  return runSync(diffSnapshotsSteps(before, after));
}
