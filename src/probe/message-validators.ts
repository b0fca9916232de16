import { isObject, type JsonObject, member } from '../base/json.ts';
import {
  type FieldValidators,
  fieldValidators,
  invalidFields,
  isBoolean,
  isString,
  isStringList,
  objectWith,
  oneOf,
  type Validator,
} from './validators.ts';

// The specification's types for the fields that the official SDKs validate.

const isIcon = objectWith(['mimeType', isString], ['sizes', isStringList], ['theme', oneOf('light', 'dark')]);
const isIconList: Validator = (value) =>
  Array.isArray(value) && value.every((each) => isIcon(each) && typeof member(each, 'src') === 'string');

export const isValidTool = objectWith(
  ['title description', isString],
  ['outputSchema _meta', isObject],
  [
    'annotations',
    objectWith(['title', isString], ['readOnlyHint destructiveHint idempotentHint openWorldHint', isBoolean]),
  ],
  ['icons', isIconList],
);

/** 2026-07-28 no longer has this field. */
export const hasValidExecution = objectWith([
  'execution',
  objectWith(['taskSupport', oneOf('required', 'optional', 'forbidden')]),
]);

/** `settings` validates a capability for which the specification defines no fields. */
function initializeResultFields(settings: Validator): FieldValidators {
  const isServerInfo = objectWith(['title description websiteUrl', isString], ['icons', isIconList]);
  return fieldValidators(
    ['serverInfo', (value) => isServerInfo(value) && typeof member(value, 'version') === 'string'],
    ['instructions', isString],
    ['_meta', isObject],
    [
      'capabilities',
      objectWith(
        ['tools prompts resources', objectWith(['listChanged', isBoolean])],
        ['logging completions', settings],
        ['experimental extensions', (value) => isObject(value) && Object.values(value).every(settings)],
        ['tasks', isObject],
      ),
    ],
  );
}

const STRICT_FIELDS = initializeResultFields(isObject);
const FIELDS_ALLOWING_ARRAYS = initializeResultFields((value) => typeof value === 'object' && value !== null);

/** A sentence that names the malformed fields of an `initialize` result. `allowsArrays` accepts `[]` for `{}`. */
export function initializeResultFault(result: JsonObject, allowsArrays = false): string | undefined {
  const invalid = invalidFields(result, allowsArrays ? FIELDS_ALLOWING_ARRAYS : STRICT_FIELDS);
  return invalid.length > 0 ? `Look at ${invalid.join(' and ')}.` : undefined;
}
