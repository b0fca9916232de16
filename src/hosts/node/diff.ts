import { InputError } from '../../base/errors.ts';
import { diffTools } from '../../drift/diff.ts';
import type { Drift } from '../../drift/model/drift.ts';
import { isTool, type Tool } from '../../drift/tool-list.ts';

/** Compares two whole tool lists. Pure and synchronous, and its work is bounded by the size of the lists. */
export function diff(before: readonly Tool[], after: readonly Tool[]): Drift {
  for (const [side, tools] of Object.entries({ before, after })) {
    if (!Array.isArray(tools) || !tools.every(isTool)) {
      throw new InputError(`${side} must be an array of named tools, such as tools from a check with include_tools.`);
    }
  }
  return diffTools(before, after);
}
