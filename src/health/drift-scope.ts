import { matchesGlob } from '../base/glob.ts';
import type { Sha256 } from '../base/hash.ts';
import { hasId } from '../drift/accept.ts';
import { type DriftItem, driftItems, driftLabel, type ItemChange, summaryByName } from '../drift/describe.ts';
import type { Drift } from '../drift/model/drift.ts';
import { atLeast } from '../drift/model/severity.ts';
import { itemId } from '../drift/parts.ts';
import { narrowDrift } from '../drift/summary.ts';
import type { DriftScope } from './monitor-settings.ts';
import type { MonitorSettings } from './resolve-settings.ts';
import type { Cause } from './verdict.ts';

type Scope = Pick<MonitorSettings, 'drift_scope' | 'drift_tools'> & { clients?: readonly string[] };

/** Which changes within an item count. */
const COUNTS: Record<DriftScope, (change: ItemChange) => boolean> = {
  names: () => false,
  breaking: ({ severity }) => atLeast(severity, 'risky'),
  schemas: ({ label }) => label !== 'cosmetic',
  all: () => true,
};

function isInScope({ action, changes, otherName }: DriftItem, scope: DriftScope): boolean {
  if (action === 'removed' || changes.some(COUNTS[scope])) return true;
  return action === 'added' && (scope !== 'breaking' || otherName !== undefined);
}

/** The part of a drift that a monitor cares about. An item that is kept shows all of its changes. */
export function withinScope(drift: Drift, { drift_scope: scope, drift_tools: globs, clients = [] }: Scope): Drift {
  const watchesTool = (name: string): boolean => globs.length === 0 || globs.some((glob) => matchesGlob(glob, name));
  const ids = driftItems(drift)
    .filter((item) => item.part !== 'clients' && (item.part !== 'tools' || watchesTool(item.name)))
    .filter((item) => isInScope(item, scope))
    .map(({ id }) => id);
  for (const { id, after, reasons } of scope === 'names' ? [] : drift.clients) {
    if (clients.length > 0 && !clients.includes(id)) continue;
    // The tools that cost a client are shown, however small their change, because they are what the owner accepts.
    const tools = reasons.flatMap(({ tools }) => (Array.isArray(tools) ? (tools as string[]) : []));
    const shown = after === 'fails' ? tools : tools.filter(watchesTool);
    if (after !== 'fails' && tools.length > 0 && shown.length === 0) continue;
    ids.push(itemId('clients', id), ...shown.map((name) => itemId('tools', name)));
  }
  return narrowDrift(drift, hasId(ids));
}

/** Equal for two drifts from `withinScope` that differ only in changes outside the scope. */
export function driftKey(drift: Drift, { drift_scope: scope }: Scope, sha256: Sha256): string {
  const items = driftItems(drift).map(({ id, action, changes }) => [id, action, changes.filter(COUNTS[scope])]);
  return sha256(JSON.stringify(items)).slice(0, 16);
}

/** The incident cause for a drift that `withinScope` returned. `remarks` are further sentences. */
export function driftCause(drift: Drift, key: string, remarks: readonly string[] = []): Cause {
  const isToolsOnly = driftItems(drift).every(({ part }) => part === 'tools');
  const subject = isToolsOnly ? 'The tools differ' : 'The server differs';
  const summary = `${subject} from the baseline (${driftLabel(drift)}): ${summaryByName(drift)}.`;
  return { key, code: 'mcp_tools_changed', message: [summary, ...remarks].join(' ') };
}
