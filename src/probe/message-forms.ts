import { isObject, type JsonObject, member } from '../base/json.ts';
import { type Form, type Forms, flag, formsOf, misfits, oneOf, shaped, text, textList } from './forms.ts';

// What the specification's schema asks of the members that the official SDKs validate.

const icon = shaped(['mimeType', text], ['sizes', textList], ['theme', oneOf('light', 'dark')]);
const icons: Form = (value) =>
  Array.isArray(value) && value.every((each) => icon(each) && typeof member(each, 'src') === 'string');

export const soundTool = shaped(
  ['title description', text],
  ['outputSchema _meta', isObject],
  ['annotations', shaped(['title', text], ['readOnlyHint destructiveHint idempotentHint openWorldHint', flag])],
  ['icons', icons],
);

/** 2026-07-28 no longer has this field. */
export const soundExecution = shaped([
  'execution',
  shaped(['taskSupport', oneOf('required', 'optional', 'forbidden')]),
]);

/** `settings` is the form of a capability that has no defined members. */
function greetingForms(settings: Form): Forms {
  const info = shaped(['title description websiteUrl', text], ['icons', icons]);
  return formsOf(
    ['serverInfo', (value) => info(value) && typeof member(value, 'version') === 'string'],
    ['instructions', text],
    ['_meta', isObject],
    [
      'capabilities',
      shaped(
        ['tools prompts resources', shaped(['listChanged', flag])],
        ['logging completions', settings],
        ['experimental extensions', (value) => isObject(value) && Object.values(value).every(settings)],
        ['tasks', isObject],
      ),
    ],
  );
}

const GREETING = greetingForms(isObject);
const GREETING_WITH_LISTS = greetingForms((value) => typeof value === 'object' && value !== null);

/** A sentence that names the malformed members of a server's greeting. `takesLists` lets `[]` pass for `{}`. */
export function initializeResultFault(greeting: JsonObject, takesLists = false): string | undefined {
  const faulty = misfits(greeting, takesLists ? GREETING_WITH_LISTS : GREETING);
  return faulty.length > 0 ? `Look at ${faulty.join(' and ')}.` : undefined;
}
