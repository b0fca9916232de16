import type { Drift, ListDrift } from './model/drift.ts';
import { highest, type Severity } from './model/severity.ts';

/** Adds `changed` and the overall `severity` to the lists of a drift. */
export function summarize(given: Partial<Omit<Drift, 'changed' | 'severity'>>): Drift {
  const unchanged = (): ListDrift => ({ added: [], removed: [], modified: [] });
  const parts = {
    ...unchanged(),
    renamed: [],
    flagged: [],
    prompts: unchanged(),
    resources: unchanged(),
    resourceTemplates: unchanged(),
    server: [],
    clients: [],
    textChanges: [],
    ...given,
  };
  const severities: Severity[] = [...parts.modified, ...parts.flagged].map((tool) => tool.severity);
  if (parts.added.length > 0) severities.push('compatible');
  if (parts.removed.length > 0) severities.push('breaking');
  const severity = highest(severities);
  return { changed: severity !== null, severity, ...parts };
}

/** The part of a drift that concerns the kept tools. A rename hint stays while both of its names do. */
export function narrowDrift(drift: Drift, keep: (toolName: string) => boolean): Drift {
  return summarize({
    added: drift.added.filter((name) => keep(name)),
    removed: drift.removed.filter((name) => keep(name)),
    renamed: drift.renamed.filter(({ from, to }) => keep(from) && keep(to)),
    modified: drift.modified.filter(({ name }) => keep(name)),
    flagged: drift.flagged.filter(({ name }) => keep(name)),
  });
}
