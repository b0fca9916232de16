import type { Change, Drift, ToolDrift } from './drift.ts';
import { jsonEqual, keysOfBoth, member, pointerTo } from './json.ts';
import { highest } from './severity.ts';
import { summarize } from './summary.ts';
import { canonicalTools, type Tool } from './tool-list.ts';

export { narrowDrift } from './summary.ts';

function diffTool(before: Tool, after: Tool): ToolDrift[] {
  const fields = keysOfBoth(before, after).filter((field) => !jsonEqual(member(before, field), member(after, field)));
  const changes = fields.map(
    (field): Change => ({
      rule: 'undecided',
      severity: 'risky',
      path: pointerTo('', field),
      message: `${field} changed`,
    }),
  );
  const severity = highest(changes.map((change) => change.severity));
  return severity ? [{ name: after.name, fields, severity, changes }] : [];
}

/** Compares two whole tool lists. Pure and synchronous. */
export function diffTools(before: readonly Tool[], after: readonly Tool[]): Drift {
  const old = new Map(canonicalTools(before).map((tool) => [tool.name, tool]));
  const now = new Map(canonicalTools(after).map((tool) => [tool.name, tool]));
  return summarize({
    added: [...now.keys()].filter((name) => !old.has(name)),
    removed: [...old.keys()].filter((name) => !now.has(name)),
    renamed: [],
    modified: [...now.values()].flatMap((tool) => diffTool(old.get(tool.name) ?? tool, tool)),
    flagged: [],
  });
}
