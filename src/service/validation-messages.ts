import type * as z from 'zod';

const TYPE_NAMES: Record<string, string> = {
  string: 'text',
  boolean: 'true or false',
  number: 'a number',
  int: 'a whole number',
  array: 'a list',
  object: 'keys and values',
  record: 'keys and values',
};

function bound(side: string, limit: number | bigint, origin: string): string {
  if (origin === 'array') return `must have ${side} ${limit} entries`;
  return `must be ${side} ${limit}${origin === 'string' ? ' characters' : ''}`;
}

/** Validation messages for requests and the config file. Each is worded to follow the name of the invalid key. */
export const validationMessages: z.core.$ZodErrorMap = (issue) => {
  switch (issue.code) {
    case 'invalid_type':
      return issue.input === undefined ? 'is required' : `must be ${TYPE_NAMES[issue.expected] ?? issue.expected}`;
    case 'invalid_value':
      return `must be one of ${issue.values.join(', ')}`;
    case 'too_small':
      if (issue.minimum === 1 && issue.origin !== 'number') return 'must not be empty';
      return bound(issue.inclusive === false ? 'more than' : 'at least', issue.minimum, issue.origin);
    case 'too_big':
      return bound(issue.inclusive === false ? 'less than' : 'at most', issue.maximum, issue.origin);
    case 'unrecognized_keys':
      return `is not a known key; the keys here are ${Object.keys((issue.inst as z.ZodObject).shape).join(', ')}`;
    default:
      return undefined;
  }
};
