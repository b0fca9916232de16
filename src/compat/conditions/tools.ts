import { isObject, withoutNulls } from '../../base/json.ts';
import { hasValidExecution, isValidTool } from '../../probe/message-validators.ts';
import { type Condition, condition, inHandshake, matchTools, toolsWhere } from './condition.ts';

export function moreToolsThan(max: number): Condition {
  return condition(
    'count',
    `The server has over ${max.toLocaleString('en')} tools.`,
    'Switch off those you do not need, or split the server.',
    ({ tools }) => matchTools(tools.slice(max)),
  );
}

/** `prefix` is what the client puts before a tool's name, given the server's. */
export function namesLongerThan(max: number, prefix: (label: string) => string = () => ''): Condition {
  return condition(
    'name-length',
    `A tool name is over ${max} characters${prefix('x') ? ", counting the client's prefix for the server" : ''}.`,
    prefix('x') ? 'Shorten it, or add the server under a shorter name.' : 'Shorten it.',
    ({ tools, label }) => {
      const maxLength = max - prefix(label).length;
      return matchTools(tools.filter(({ name }) => name.length > maxLength));
    },
  );
}

export function namesOutside(allowed: RegExp, words: string): Condition {
  return toolsWhere(
    'name-characters',
    `A tool name has characters other than ${words}.`,
    'Rename it.',
    ({ name }) => !allowed.test(name),
  );
}

export const longName = namesLongerThan(64);
export const unusualName = namesOutside(/^[\w-]+$/, 'letters, digits, _ and -');

export const duplicateName = condition(
  'duplicate',
  'Several tools share a name.',
  'Give each a name of its own.',
  ({ tools }) => {
    const seen = new Set<string>();
    return matchTools(tools.filter(({ name }) => seen.has(name) || !seen.add(name)));
  },
);

const FIELD_FIX = 'Leave out fields that are null, and give the others their specified type.';

export const malformedField = toolsWhere(
  'fields',
  'A field of a tool has the wrong type.',
  FIELD_FIX,
  (tool) => !isValidTool(tool),
);
export const malformedExecution = toolsWhere(
  'fields',
  "A tool's execution field is malformed.",
  FIELD_FIX,
  (tool) => !hasValidExecution(tool),
);

export const noDescription = toolsWhere(
  'no-description',
  'A tool has no description.',
  'Add one.',
  ({ description }) => !description,
);

export const longDescription = toolsWhere(
  'description-length',
  'A tool description is over 2 KB.',
  'Shorten it, and put what matters first.',
  ({ description }) => typeof description === 'string' && description.length > 2048,
);

export const longInstructions = condition(
  'instructions-length',
  "The server's instructions are over 2 KB.",
  'Shorten them, and put what matters first.',
  ({ evidence }) => (evidence.instructions?.length ?? 0) > 2048,
);

export const noReadOnlyHint = toolsWhere(
  'read-only-hint',
  'A tool has no readOnlyHint.',
  'Set annotations.readOnlyHint on tools that change nothing.',
  ({ annotations }) => !isObject(annotations) || annotations.readOnlyHint === undefined,
);

export const requiresTask = inHandshake(
  toolsWhere(
    'task',
    'A tool can be called only as a task.',
    'Set execution.taskSupport to "optional", or call it through the client\'s task API.',
    ({ execution }) => isObject(execution) && execution.taskSupport === 'required',
  ),
);

export const malformedFieldBesidesNulls = toolsWhere(
  'fields',
  malformedField.problem,
  FIELD_FIX,
  (tool) => !isValidTool(tool) && !isValidTool(withoutNulls(tool)),
);

export const malformedFieldBesidesOutput = toolsWhere(
  'fields',
  malformedField.problem,
  FIELD_FIX,
  ({ outputSchema: _, ...tool }) => !isValidTool(tool),
);
