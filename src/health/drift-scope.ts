import type { Sha256 } from '../base/hash.ts';
import { summaryByName } from '../drift/describe.ts';
import type { Drift, ToolDrift } from '../drift/model/drift.ts';
import { atLeast, type Severity } from '../drift/model/severity.ts';
import { narrowDrift, summarize } from '../drift/summary.ts';
import type { Tool } from '../drift/tool-list.ts';
import type { DriftScope } from './monitor-settings.ts';
import type { MonitorSettings } from './resolve-settings.ts';
import type { Cause } from './verdict.ts';

type Scope = Pick<MonitorSettings, 'drift_scope' | 'drift_tools'>;

const MIN_SEVERITY: Record<DriftScope, Severity> = {
  names: 'compatible',
  breaking: 'risky',
  schemas: 'compatible',
  all: 'cosmetic',
};

/**
 * `*` matches any run of characters and `?` any one. This is no regular expression, which a glob with many stars could
 * hang.
 */
export function matchesGlob(glob: string, name: string): boolean {
  let inGlob = 0;
  let inName = 0;
  let star: { inGlob: number; inName: number } | null = null;
  while (inName < name.length) {
    if (glob[inGlob] === '*') star = { inGlob: ++inGlob, inName };
    else if (glob[inGlob] === '?' || glob[inGlob] === name[inName]) [inGlob, inName] = [inGlob + 1, inName + 1];
    else if (star) [inGlob, inName] = [star.inGlob, ++star.inName];
    else return false;
  }
  return /^\**$/.test(glob.slice(inGlob));
}

/** The part of a drift that a monitor cares about. A tool that is kept shows all of its changes. */
export function withinScope(drift: Drift, { drift_scope: scope, drift_tools: globs }: Scope): Drift {
  const { added, removed, renamed, modified, flagged } = narrowDrift(
    drift,
    (name) => globs.length === 0 || globs.some((glob) => matchesGlob(glob, name)),
  );
  const noteworthy = new Set([...flagged.map(({ name }) => name), ...renamed.map(({ to }) => to)]);
  return summarize({
    added: scope === 'breaking' ? added.filter((name) => noteworthy.has(name)) : added,
    removed,
    renamed,
    modified: scope === 'names' ? [] : modified.filter(({ severity }) => atLeast(severity, MIN_SEVERITY[scope])),
    flagged,
  });
}

/** The incident cause for a drift that `withinScope` returned. Changes outside the scope do not affect its key. */
export function toolsCause(drift: Drift, { drift_scope: scope }: Scope, sha256: Sha256): Cause {
  const changesInScope = ({ name, changes }: ToolDrift): unknown => [
    name,
    changes.filter(({ severity }) => atLeast(severity, MIN_SEVERITY[scope])),
  ];
  return {
    key: sha256(JSON.stringify([drift.added, drift.removed, drift.modified.map(changesInScope)])).slice(0, 16),
    code: 'mcp_tools_changed',
    message: `The tools differ from the baseline (${drift.severity}): ${summaryByName(drift)}.`,
  };
}

/** The baseline after accepting only the named tools: each is added, replaced or dropped as the current list has it. */
export function acceptSome(baseline: readonly Tool[], current: readonly Tool[], names: readonly string[]): Tool[] {
  const accepted = new Set(names);
  return [...baseline.filter(({ name }) => !accepted.has(name)), ...current.filter(({ name }) => accepted.has(name))];
}
