// Compares two versions of one tool, prompt, resource or template, field by field.
import { type Json, type JsonObject, jsonEqual, keysOfBoth, member, pointerTo } from '../base/json.ts';
import { printable, quote } from '../base/quote.ts';
import type { Steps } from '../base/steps.ts';
import { annotationChanges, declaresDestructive, taskSupportChanges, visibilityChanges } from './hints.ts';
import type { Change } from './model/drift.ts';
import { change } from './model/rules.ts';
import { verbFor, wordingChange } from './model/wording.ts';
import type { Part } from './parts.ts';
import { argumentChanges } from './prompt-arguments.ts';
import { detectPromptInjection } from './prompt-injection.ts';
import { compareSchemasSteps, type Workspace } from './schema/compare.ts';

function* compareFieldSteps(
  part: Part,
  field: string,
  before: JsonObject,
  after: JsonObject,
  workspace: Workspace,
): Steps<Change[]> {
  const [was, is] = [member(before, field), member(after, field)];
  if (['description', 'title', 'name', 'instructions'].includes(field))
    return [wordingChange(`/${field}`, field, was, is)];
  switch (`${part} ${field}`) {
    case 'tools inputSchema':
      return yield* compareSchemasSteps(was, is, 'input', workspace);
    case 'tools outputSchema':
      return yield* compareSchemasSteps(was, is, 'output', workspace);
    case 'tools annotations':
      return annotationChanges(was, is);
    case 'tools execution':
      return taskSupportChanges(was, is);
    case 'tools _meta':
      return visibilityChanges(was, is);
    case 'prompts arguments':
      return argumentChanges(was, is);
    case 'resources mimeType':
    case 'resourceTemplates mimeType':
      return mimeTypeChanges(was, is);
    default:
      return [];
  }
}

/** A first `mimeType` only says what the content was all along, and neither case nor spacing matters in one. */
function mimeTypeChanges(was: Json | undefined, is: Json | undefined): Change[] {
  const essence = (type: Json | undefined): string => String(type).toLowerCase().replaceAll(' ', '');
  if (typeof was !== 'string' || essence(was) === essence(is)) return [];
  const edit = is === undefined ? `was removed (it was ${quote(was)})` : `changed from ${quote(was)} to ${quote(is)}`;
  return [change('mime-type-changed', '/mimeType', `mimeType ${edit}`)];
}

/** Both entries are in canonical form. Every field that differs has at least one change. */
export function* compareEntrySteps(
  part: Part,
  before: JsonObject,
  after: JsonObject,
  workspace: Workspace,
): Steps<Change[]> {
  const fields = new Set(
    keysOfBoth(before, after).filter((field) => !jsonEqual(member(before, field), member(after, field))),
  );
  let changes: Change[] = [];
  for (const field of fields) {
    const found = yield* compareFieldSteps(part, field, before, after, workspace);
    const message = `${printable(field)} ${verbFor(member(before, field), member(after, field))}`;
    changes = changes.concat(found.length > 0 ? found : change('metadata-changed', pointerTo('', field), message));
    yield;
  }

  // A prompt injection replaces the wording change of the same text and takes its word diff, so one edit shows once.
  const changed = (entry: JsonObject): JsonObject =>
    Object.fromEntries(Object.entries(entry).filter(([field]) => fields.has(field)));
  const injections = detectPromptInjection(changed(before), changed(after)).map((found) => {
    const at = changes.findIndex(({ rule, path }) => rule === 'wording-changed' && path === found.path);
    return at < 0 ? found : { ...found, wordDiff: changes.splice(at, 1)[0]?.wordDiff };
  });
  return changes.concat(injections);
}

/** What a person should look at in an entry that was not there before. */
export function newEntryConcerns(entry: JsonObject): Change[] {
  const concerns = detectPromptInjection({}, entry);
  if (!declaresDestructive(entry.annotations)) return concerns;
  const message = 'the new tool declares itself destructive';
  return [change('new-tool-destructive', '/annotations/destructiveHint', message), ...concerns];
}
