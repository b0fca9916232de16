import { isObject, member } from '../../drift/json.ts';
import { type Form, flag, icons, shaped, text } from '../schema/forms.ts';
import { type Condition, condition, inHandshake } from './condition.ts';

/** `settings` is the form of a capability that has no defined members. */
function greetingUnlike(settings: Form): Condition {
  const named: Form = (value) => isObject(value) && Object.values(value).every(settings);
  const info = shaped(['title description websiteUrl', text], ['icons', icons]);
  const forms = {
    serverInfo: (value) => info(value) && typeof member(value, 'version') === 'string',
    instructions: text,
    capabilities: shaped(
      ['tools prompts resources', shaped(['listChanged', flag])],
      ['logging completions', settings],
      ['experimental extensions', named],
      ['tasks', isObject],
    ),
  } satisfies Record<string, Form>;
  return inHandshake(
    condition(
      'greeting',
      'The result of initialize is malformed.',
      'Give serverInfo a version, write empty capabilities as {}, and leave out what is null.',
      ({ evidence: { greeting } }) => {
        const faulty = Object.entries(forms).filter(
          ([name, form]) => greeting?.[name] !== undefined && !form(greeting[name]),
        );
        return faulty.length > 0 && { detail: `Look at ${faulty.map(([name]) => name).join(' and ')}.` };
      },
    ),
  );
}

export const malformedGreeting = greetingUnlike(isObject);
/** Version 1 of the TypeScript SDK lets `[]`, which PHP writes for `{}`, pass in some places. */
export const malformedGreetingBeyondLists = greetingUnlike((value) => typeof value === 'object' && value !== null);
