import { byteLength, truncate } from '../base/text.ts';
import type { Drift, ToolDrift } from './model/drift.ts';
import { worstFirst } from './model/severity.ts';

const MAX_WITNESS_BYTES = 2000;

const unlessLarge = (witness: unknown): unknown =>
  byteLength(JSON.stringify(witness ?? null)) <= MAX_WITNESS_BYTES ? witness : undefined;

const shortName = (name: string): string => truncate(name, 200);

function truncateTools(tools: ToolDrift[], max: number): ToolDrift[] {
  return tools
    .toSorted(worstFirst)
    .slice(0, max)
    .map((tool) => ({
      name: shortName(tool.name),
      fields: tool.fields.slice(0, max).map((field) => truncate(field, 100)),
      severity: tool.severity,
      changes: tool.changes
        .toSorted(worstFirst)
        .slice(0, max)
        .map(({ rule, severity, path, message, witness, outputWitness }) => ({
          rule,
          severity,
          path: truncate(path, 300),
          message: truncate(message, 300),
          witness: unlessLarge(witness),
          outputWitness: unlessLarge(outputWitness),
        })),
    }));
}

/**
 * A smaller drift with the same overall severity. Each list keeps its `max` most severe entries, and a list of bare
 * names four times as many. Long texts are cut, and word diffs and large witnesses are left out.
 */
export function truncateDrift(drift: Drift, max: number): Drift {
  return {
    ...drift,
    added: drift.added.slice(0, max * 4).map(shortName),
    removed: drift.removed.slice(0, max * 4).map(shortName),
    renamed: drift.renamed.slice(0, max).map(({ from, to }) => ({ from: shortName(from), to: shortName(to) })),
    modified: truncateTools(drift.modified, max),
    flagged: truncateTools(drift.flagged, max),
  };
}
