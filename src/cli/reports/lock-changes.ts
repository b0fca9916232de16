// What `lock` prints: a line for each server, then the changes that it accepted.
import { plural } from '../../base/text.ts';
import { summaryBySeverity } from '../../drift/describe.ts';
import { NOUNS } from '../../drift/items.ts';
import { LIST_PARTS, LISTS } from '../../drift/parts.ts';
import { comparedParts, type Snapshot } from '../../drift/snapshot.ts';
import type { Finding } from '../../probe/result.ts';
import { findingLines } from '../check/summary.ts';
import { type GateResult, partNames } from '../gate/comparison.ts';
import { indent, table } from '../layout.ts';
import { colors, jsonLine, print, safe } from '../terminal.ts';
import { errorJson } from './json.ts';
import { driftLines, noteLine, paragraphs } from './text.ts';
import { describeProblem, notesOf, problemDetails } from './verdict.ts';

/** `kept`: the server gave no usable snapshot, so its entry stays as it was. `failed`: the same, but it has no entry. */
type Action = 'added' | 'updated' | 'unchanged' | 'removed' | 'kept' | 'failed';

export interface LockChange extends GateResult {
  action: Action;
  /** What is now locked, if the server was read. */
  snapshot?: Snapshot;
  warnings?: Finding[];
}

const { bold, dim, green, red, yellow } = colors;
const ACTION_COLOR = { added: green, updated: yellow, unchanged: dim, removed: yellow, kept: red, failed: red };

function describeContent(snapshot: Snapshot): string {
  const parts = comparedParts(snapshot);
  const counts = LIST_PARTS.flatMap((part) => {
    const count = parts[part]?.length ?? 0;
    return count > 0 || part === 'tools' ? plural(count, NOUNS[LISTS[part].kind]) : [];
  });
  return [...counts, ...(snapshot.instructions ? ['instructions'] : [])].join(', ');
}

function row(change: LockChange): string[] {
  const { name, action, snapshot, drift, newParts = [] } = change;
  const facts = [
    snapshot && describeContent(snapshot),
    drift?.changed && `accepted ${summaryBySeverity(drift)}`,
    newParts.length > 0 && `now with its ${partNames(newParts)}`,
    describeProblem(change),
  ];
  return [ACTION_COLOR[action](action), bold(safe(name)), safe(facts.filter(Boolean).join('; '))];
}

function section(change: LockChange, all: boolean): string[] {
  const { name, drift, warnings = [] } = change;
  const lines = [...problemDetails(change).map(safe), ...driftLines(drift, all), ...warnings.flatMap(findingLines)];
  return lines.length > 0 ? [bold(safe(name)), ...indent(lines)] : [];
}

export function printLockChanges(
  changes: LockChange[],
  { json, all = false }: { json?: boolean; all?: boolean },
): void {
  if (json) {
    for (const { name, action, status, snapshot, drift, problem, notes, warnings: findings = [] } of changes) {
      const toolCount = snapshot?.tools.length ?? null;
      print(jsonLine({ name, action, status, toolCount, drift, findings, notes, error: errorJson(problem) }));
    }
    return;
  }
  const sections = changes.map((change) => section(change, all));
  const lines = paragraphs([table(changes.map(row)), ...sections, notesOf(changes).map(noteLine)]);
  if (lines.length > 0) print(`${lines.join('\n')}\n`);
}
