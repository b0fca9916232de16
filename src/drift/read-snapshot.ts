import { InputError } from '../base/errors.ts';
import { isObject } from '../base/json.ts';
import { buildSnapshot, isEntryOf, isListPart, LISTS, PARTS, partOf } from './parts.ts';
import type { Snapshot } from './snapshot.ts';

/**
 * Takes the parts of a snapshot from what a user gave: an array of tools, or an object such as a check's result. A
 * part that is missing is left out, the tools included. `source` names the value in an error.
 */
export function readSnapshotParts(value: unknown, source: string): Partial<Snapshot> {
  const given = Array.isArray(value) ? { tools: value } : value;
  if (!isObject(given) || !PARTS.some((part) => given[part] !== undefined)) {
    throw new InputError(`${source} must be an array of named tools, or an object with any of ${PARTS.join(', ')}.`);
  }
  // Comparing such a result would pass over its tools in silence.
  if (given.tools === undefined && given.toolCount !== undefined) {
    throw new InputError(
      `${source} must be an array of named tools, or the result of a check that includes its tools.`,
    );
  }
  return buildSnapshot((part) => {
    const found = given[part];
    if (found === undefined || found === null) return part === 'instructions' ? found : undefined;
    if (isListPart(part)) {
      const wrong = Array.isArray(found) ? found.findIndex((entry) => !isEntryOf(part, entry)) : undefined;
      if (wrong === -1) return found;
      const detail = wrong === undefined ? 'is not an array' : `has no ${LISTS[part].key} in entry ${wrong + 1}`;
      throw new InputError(`${source} must be an array of named tools or a snapshot, but ${part} ${detail}.`);
    }
    if (part === 'instructions' ? typeof found === 'string' : isObject(found)) return found;
    throw new InputError(`In ${source}, ${part} must be ${part === 'instructions' ? 'a string' : 'an object'}.`);
  });
}

/**
 * Two snapshots to compare. If either does not know its tools, neither has any. Sides with no part in common are an
 * error, since "no changes" would be a claim about nothing.
 */
export function withComparableTools(before: Partial<Snapshot>, after: Partial<Snapshot>): [Snapshot, Snapshot] {
  const shared = PARTS.filter((part) => partOf(before, part) !== undefined && partOf(after, part) !== undefined);
  if (shared.length === 0) throw new InputError('The two sides have no part in common, so nothing can be compared.');
  const complete = (parts: Partial<Snapshot>): Snapshot => ({
    ...parts,
    tools: (shared.includes('tools') && parts.tools) || [],
  });
  return [complete(before), complete(after)];
}
