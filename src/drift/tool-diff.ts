import { type JsonObject, jsonEqual, keysOfBoth, member, pointerTo } from '../base/json.ts';
import { printable } from '../base/quote.ts';
import type { Steps } from '../base/steps.ts';
import { annotationChanges, declaresDestructive, taskSupportChanges } from './hints.ts';
import type { Change } from './model/drift.ts';
import { change } from './model/rules.ts';
import { verbFor, wordingChange } from './model/wording.ts';
import { detectPromptInjection } from './prompt-injection.ts';
import { compareSchemasSteps, type Workspace } from './schema/compare.ts';
import type { Tool } from './tool-list.ts';

function* compareFieldSteps(field: string, before: Tool, after: Tool, workspace: Workspace): Steps<Change[]> {
  const [was, is] = [member(before, field), member(after, field)];
  switch (field) {
    case 'inputSchema':
      return yield* compareSchemasSteps(was, is, 'input', workspace);
    case 'outputSchema':
      return yield* compareSchemasSteps(was, is, 'output', workspace);
    case 'description':
    case 'title':
      return [wordingChange(`/${field}`, field, was, is)];
    case 'annotations':
      return annotationChanges(was, is);
    case 'execution':
      return taskSupportChanges(before, after);
    default:
      return [];
  }
}

/** Both tools are in canonical form. Every field that differs has at least one change. */
export function* compareToolSteps(before: Tool, after: Tool, workspace: Workspace): Steps<Change[]> {
  const fields = new Set(
    keysOfBoth(before, after).filter((field) => !jsonEqual(member(before, field), member(after, field))),
  );
  let changes: Change[] = [];
  for (const field of fields) {
    const found = yield* compareFieldSteps(field, before, after, workspace);
    const message = `${printable(field)} ${verbFor(member(before, field), member(after, field))}`;
    changes = changes.concat(found.length > 0 ? found : change('metadata-changed', pointerTo('', field), message));
    yield;
  }

  // A prompt injection replaces the wording change of the same text and takes its word diff, so one edit shows once.
  const changed = (tool: Tool): JsonObject =>
    Object.fromEntries(Object.entries(tool).filter(([field]) => fields.has(field)));
  const injections = detectPromptInjection(changed(before), changed(after)).map((found) => {
    const at = changes.findIndex(({ rule, path }) => rule === 'wording-changed' && path === found.path);
    return at < 0 ? found : { ...found, wordDiff: changes.splice(at, 1)[0]?.wordDiff };
  });
  return changes.concat(injections);
}

/** What a person should look at in a tool that was not there before. */
export function newToolConcerns(tool: Tool): Change[] {
  const concerns = detectPromptInjection({}, tool);
  if (!declaresDestructive(tool.annotations)) return concerns;
  const message = 'the new tool declares itself destructive';
  return [change('new-tool-destructive', '/annotations/destructiveHint', message), ...concerns];
}
