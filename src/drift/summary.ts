import { listDrift, serverItemOf } from './items.ts';
import type { Drift, ListDrift, TextChange } from './model/drift.ts';
import { highest, type Severity } from './model/severity.ts';
import { LIST_PARTS, LISTS, type Part } from './parts.ts';

function severitiesOf(
  { added, removed, modified, flagged = [] }: ListDrift,
  isUnused: (name: string) => boolean,
): Severity[] {
  const severities = [...modified, ...flagged].map(({ severity }) => severity);
  if (added.length + removed.length > 0) severities.push('compatible');
  if (!removed.every(isUnused)) severities.push('breaking');
  return severities;
}

/** Fills in the lists that are not given, and works out `changed` and the overall `severity` anew. */
export function summarize(given: Partial<Drift>): Drift {
  const drift = fillDrift(given);
  const uncalled = new Set(drift.usage?.tools.filter(({ calls }) => calls === 0).map(({ name }) => name));
  const severities = LIST_PARTS.flatMap((part) =>
    severitiesOf(listDrift(drift, part), (name) => part === 'tools' && uncalled.has(name)),
  ).concat(
    drift.server.map(({ severity }) => severity),
    drift.clients.length > 0 ? ['risky'] : [],
    drift.textChanges.length > 0 ? ['cosmetic'] : [],
  );
  const severity = highest(severities);
  return { ...drift, changed: severity !== null, severity };
}

/** Gives a drift that an earlier version stored the keys that it lacks. */
export function fillDrift(stored: Partial<Drift>): Drift {
  const unchanged = (): ListDrift => ({ added: [], removed: [], modified: [] });
  return {
    changed: false,
    severity: null,
    ...unchanged(),
    renamed: [],
    flagged: [],
    prompts: unchanged(),
    resources: unchanged(),
    resourceTemplates: unchanged(),
    server: [],
    clients: [],
    textChanges: [],
    ...stored,
  };
}

/** Decides on one item. The instructions are named `instructions`, and a client goes by its id. */
export type ItemFilter = (name: string, part: Part | 'clients') => boolean;

const partOfText = ({ kind }: TextChange): Part =>
  LIST_PARTS.find((part) => LISTS[part].kind === kind) ?? 'instructions';

function narrowUsage({ calls, tools }: NonNullable<Drift['usage']>, keep: ItemFilter): Drift['usage'] {
  const kept = tools.filter(({ name }) => keep(name, 'tools'));
  return { calls, broken: kept.reduce((sum, { broken }) => sum + broken, 0), tools: kept };
}

/** The part of a drift that concerns the kept items. A rename hint stays while both of its names do. */
export function narrowDrift(drift: Drift, keep: ItemFilter): Drift {
  const [tools, prompts, resources, resourceTemplates] = LIST_PARTS.map((part): ListDrift => {
    const { added, removed, modified, flagged } = listDrift(drift, part);
    return {
      added: added.filter((name) => keep(name, part)),
      removed: removed.filter((name) => keep(name, part)),
      modified: modified.filter(({ name }) => keep(name, part)),
      ...(flagged && { flagged: flagged.filter(({ name }) => keep(name, part)) }),
    };
  });
  return summarize({
    ...tools,
    renamed: drift.renamed.filter(({ from, to }) => keep(from, 'tools') && keep(to, 'tools')),
    prompts,
    resources,
    resourceTemplates,
    server: drift.server.filter((change) => {
      const { name, part } = serverItemOf(change);
      return keep(name, part);
    }),
    clients: drift.clients.filter(({ id }) => keep(id, 'clients')),
    textChanges: drift.textChanges.filter((text) => keep(text.name, partOfText(text))),
    ...(drift.usage && { usage: narrowUsage(drift.usage, keep) }),
  });
}
