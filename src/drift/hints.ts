import { type Json, jsonEqual, keysOfBoth, member, pointerTo } from '../base/json.ts';
import { printable, quote } from '../base/quote.ts';
import type { Change } from './model/drift.ts';
import { change } from './model/rules.ts';
import { verbFor, wordingChange } from './model/wording.ts';

/** The specification's default for each hint is its dangerous value. */
const HINTS = new Map([
  ['readOnlyHint', { danger: false, worse: 'is no longer read-only', better: 'is now read-only' }],
  ['destructiveHint', { danger: true, worse: 'may now be destructive', better: 'is no longer destructive' }],
  ['idempotentHint', { danger: false, worse: 'is no longer safe to repeat', better: 'is now safe to repeat' }],
  [
    'openWorldHint',
    { danger: true, worse: 'may now reach outside systems', better: 'no longer reaches outside systems' },
  ],
]);

export function declaresDestructive(annotations: Json | undefined): boolean {
  return member(annotations, 'destructiveHint') === true && member(annotations, 'readOnlyHint') !== true;
}

function annotationChange(key: string, before: Json | undefined, after: Json | undefined): Change {
  const [was, is] = [member(before, key), member(after, key)];
  const path = pointerTo('/annotations', key);
  if (key === 'title') return wordingChange(path, 'title', was, is);
  const hint = HINTS.get(key);
  if (!hint) return change('metadata-changed', path, `annotation ${printable(key)} ${verbFor(was, is)}`);

  const [wasSafe, isSafe] = [was === !hint.danger, is === !hint.danger];
  const detail = `${key} was ${was === undefined ? 'unset' : quote(was)}, is ${is === undefined ? 'unset' : quote(is)}`;
  // `destructiveHint` and `idempotentHint` do not apply to a read-only tool, which may leave them out.
  const isIrrelevant = /^(destructive|idempotent)/.test(key) && member(after, 'readOnlyHint') === true && is !== true;
  if (wasSafe && !isSafe && !isIrrelevant) {
    return change('hint-toward-danger', path, `the tool ${hint.worse} (${detail})`);
  }
  if (isSafe && !isIrrelevant) return change('hint-toward-safety', path, `the tool ${hint.better} (${detail})`);
  return change('metadata-changed', path, `${detail}, which means the same here`);
}

export function annotationChanges(before: Json | undefined, after: Json | undefined): Change[] {
  return keysOfBoth(before, after)
    .filter((key) => !jsonEqual(member(before, key), member(after, key)))
    .map((key) => annotationChange(key, before, after));
}

/** `optional` allows both plain calls and tasks. `forbidden` allows only plain calls, and `required` only tasks. */
export function taskSupportChanges(before: Json | undefined, after: Json | undefined): Change[] {
  const [was, is] = [before, after].map((execution) => member(execution, 'taskSupport') ?? 'forbidden') as [Json, Json];
  if (jsonEqual(was, is)) return [];
  const rule = is === 'optional' ? 'task-support-widened' : 'task-support-narrowed';
  return [change(rule, '/execution/taskSupport', `task support changed from ${quote(was)} to ${quote(is)}`)];
}

/** In MCP Apps, `_meta.ui.visibility` lists who may call a tool. Without it, both the model and the app may. */
export function visibilityChanges(before: Json | undefined, after: Json | undefined): Change[] {
  const [was, is] = [before, after].map((meta) => {
    const visibility = member(member(meta, 'ui'), 'visibility');
    return !Array.isArray(visibility) || visibility.includes('model');
  });
  if (was === is) return [];
  return is
    ? [change('shown-to-model', '/_meta/ui/visibility', 'the tool was for apps only, and is now shown to the model')]
    : [change('hidden-from-model', '/_meta/ui/visibility', 'the tool is now hidden from the model')];
}
