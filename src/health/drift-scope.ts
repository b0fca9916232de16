import type { Sha256 } from '../base/hash.ts';
import type { Drift, ToolDrift } from '../drift/drift.ts';
import { atLeast, type Severity } from '../drift/severity.ts';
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

/** `*` is any run of characters and `?` any one. No regular expression: a glob of many stars must not hang one. */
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
  const telling = new Set([...flagged.map(({ name }) => name), ...renamed.map(({ to }) => to)]);
  return summarize({
    added: scope === 'breaking' ? added.filter((name) => telling.has(name)) : added,
    removed,
    renamed,
    modified: scope === 'names' ? [] : modified.filter(({ severity }) => atLeast(severity, MIN_SEVERITY[scope])),
    flagged,
  });
}

function listed(names: string[], verb: string): string[] {
  if (names.length === 0) return [];
  const shown = names.slice(0, 3).map((name) => name.slice(0, 64));
  return [`${verb} ${shown.join(', ')}${names.length > 3 ? ` and ${names.length - 3} more` : ''}`];
}

/** The cause of a drift that is within scope already. Its key ignores whatever changes outside the scope. */
export function toolsCause(drift: Drift, { drift_scope: scope }: Scope, sha256: Sha256): Cause {
  const counted = ({ name, changes }: ToolDrift): unknown => [
    name,
    changes.filter(({ severity }) => atLeast(severity, MIN_SEVERITY[scope])),
  ];
  const parts = [
    ...listed(drift.removed, 'removed'),
    ...listed(
      drift.modified.map(({ name }) => name),
      'changed',
    ),
    ...listed(drift.added, 'added'),
  ];
  return {
    key: sha256(JSON.stringify([drift.added, drift.removed, drift.modified.map(counted)])).slice(0, 16),
    code: 'mcp_tools_changed',
    message: `The tools differ from the baseline (${drift.severity}): ${parts.join('; ')}.`,
  };
}

/** The baseline after accepting only the named tools: each is added, replaced or dropped as the current list has it. */
export function acceptSome(baseline: readonly Tool[], current: readonly Tool[], names: readonly string[]): Tool[] {
  const accepted = new Set(names);
  return [...baseline.filter(({ name }) => !accepted.has(name)), ...current.filter(({ name }) => accepted.has(name))];
}
