// `--only`, which narrows the gate to some tools.
import { InputError } from '../../base/errors.ts';
import { matchesGlob } from '../../base/glob.ts';
import { driftItems, listNames, summaryBySeverity } from '../../drift/describe.ts';
import type { Snapshot } from '../../drift/snapshot.ts';
import { type ItemFilter, narrowDrift } from '../../drift/summary.ts';
import type { GateResult } from './comparison.ts';

/** A glob is `TOOL` or `SERVER:TOOL`. Either name may hold colons of its own, so the glob is not split. */
function selects(glob: string, server: string, tool: string): boolean {
  return matchesGlob(glob, tool) || (glob.includes(':') && matchesGlob(glob, `${server}:${tool}`));
}

/** A misspelt name would narrow the gate to nothing, and pass for ever. */
export function requireKnownTools(globs: string[], servers: { name: string; snapshot: Snapshot | null }[]): void {
  const isKnown = (glob: string): boolean =>
    servers.some(({ name, snapshot }) => snapshot?.tools.some((tool) => selects(glob, name, tool.name)));
  const unknown = globs.filter((glob) => !isKnown(glob));
  if (unknown.length > 0) throw new InputError(`--only: no server has a tool named ${unknown.join(' or ')}.`);
}

/** Keeps the changes of the selected tools, and notes what that leaves out. */
export function narrowToTools(result: GateResult, globs: string[] | undefined): GateResult {
  if (!result.drift || !globs) return result;
  // A client that loses the server loses the selected tools with it.
  const isKept: ItemFilter = (name, part) =>
    part === 'clients' || (part === 'tools' && globs.some((glob) => selects(glob, result.name, name)));
  const leftOut = narrowDrift(result.drift, (name, part) => !isKept(name, part));
  if (!leftOut.changed) return result;
  const titles = driftItems(leftOut).map(({ title }) => title);
  const note = `--only left out ${summaryBySeverity(leftOut)}, in ${listNames(titles, 10, (title) => title.slice(0, 64))}.`;
  return { ...result, drift: narrowDrift(result.drift, isKept), notes: [...result.notes, note] };
}
