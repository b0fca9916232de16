import { isObject, type Json, type JsonObject } from '../../base/json.ts';

const TYPES = ['string', 'integer', 'number', 'boolean', 'null', 'array', 'object'] as const;
export type TypeName = (typeof TYPES)[number];

export const BOUNDS = ['minimum', 'exclusiveMinimum', 'maximum', 'exclusiveMaximum'] as const;
export const COUNTS = ['minLength', 'maxLength', 'minItems', 'maxItems', 'minProperties', 'maxProperties'] as const;
export type Limit = (typeof BOUNDS)[number] | (typeof COUNTS)[number] | 'multipleOf';

/** Keywords that hold one schema, a list of schemas, and schemas by name. */
const SINGLES = [
  'items',
  'additionalItems',
  'unevaluatedItems',
  'contains',
  'additionalProperties',
  'unevaluatedProperties',
  'propertyNames',
  'not',
  'if',
  'then',
  'else',
] as const;
const LISTS = ['allOf', 'anyOf', 'oneOf', 'prefixItems'] as const;
const MAPS = ['properties', 'patternProperties', 'dependentSchemas'] as const;

export const REFERENCES = ['$ref', '$dynamicRef', '$recursiveRef'] as const;
const DEFINITIONS = ['$defs', 'definitions'];
export const KEYED_BY_NAME = new Set([...MAPS, ...DEFINITIONS, 'dependencies']);

/** Keywords whose value is an instance, in which nothing is a keyword. */
export const DATA = new Set(['const', 'default', 'enum', 'example', 'examples']);
export const WORDING = new Set(['description', 'title', '$comment', 'example', 'examples']);
export const FORMATS = new Set(['format', 'contentEncoding', 'contentMediaType', 'contentSchema']);

/** Keywords that only organize or identify schemas. */
export const STRUCTURAL = new Set([...DEFINITIONS, '$schema', '$id', '$anchor', '$dynamicAnchor', '$recursiveAnchor']);

export function isSchema(value: Json | undefined): value is JsonObject | boolean {
  return isObject(value) || typeof value === 'boolean';
}

type Form = { expected: string; test: (value: Json) => boolean };

const isNames = (value: Json): boolean => Array.isArray(value) && value.every((name) => typeof name === 'string');
const isTypeName = (value: Json): boolean => TYPES.includes(value as TypeName);

function forms(keywords: readonly string[], expected: string, test: Form['test']): [string, Form][] {
  return keywords.map((keyword) => [keyword, { expected, test }]);
}

function mapOf(test: Form['test']): Form['test'] {
  return (value) => isObject(value) && Object.values(value).every(test);
}

/** The keywords that decide what is valid, and what each must hold. Later rows replace earlier ones. */
export const FORMS = new Map<string, Form>([
  ...forms(['type'], 'a JSON type or a list of them', (value) =>
    Array.isArray(value) ? value.length > 0 && value.every(isTypeName) : isTypeName(value),
  ),
  ...forms(['const'], 'a value', () => true),
  ...forms(['enum', ...LISTS], 'a list that is not empty', (value) => Array.isArray(value) && value.length > 0),
  ...forms(BOUNDS, 'a number', (value) => typeof value === 'number'),
  // Draft-04 and OpenAPI 3.0 make a bound exclusive with a flag.
  ...forms(['exclusiveMinimum', 'exclusiveMaximum'], 'a number', (value) => /number|boolean/.test(typeof value)),
  ...forms(['multipleOf'], 'a number above 0', (value) => Number.isFinite(value) && (value as number) > 0),
  ...forms(
    [...COUNTS, 'minContains', 'maxContains'],
    'a whole number from 0 up',
    (value) => Number.isInteger(value) && (value as number) >= 0,
  ),
  ...forms(['pattern', ...REFERENCES], 'a string', (value) => typeof value === 'string'),
  ...forms(['uniqueItems', 'nullable'], 'true or false', (value) => typeof value === 'boolean'),
  ...forms(['required'], 'a list of names', isNames),
  ...forms(SINGLES, 'a schema', isSchema),
  ...forms(['items'], 'a schema', (value) => isSchema(value) || Array.isArray(value)),
  ...forms(MAPS, 'an object', isObject),
  ...forms(['dependentRequired'], 'an object of lists of names', mapOf(isNames)),
  ...forms(
    ['dependencies'],
    'an object of schemas or lists of names',
    mapOf((value) => isSchema(value) || isNames(value)),
  ),
]);

const SINCE_2019 = [
  'dependentRequired',
  'dependentSchemas',
  'unevaluatedItems',
  'unevaluatedProperties',
  'minContains',
  'maxContains',
];

/** The keywords that are newer than the dialect that a schema names, and that its validators therefore ignore. */
export function keywordsUnknownTo(dialect: Json | undefined): Set<string> {
  const name = typeof dialect === 'string' ? dialect : '';
  if (/draft-0\d/.test(name)) return new Set([...SINCE_2019, 'prefixItems']);
  return new Set(name.includes('2019-09') ? ['prefixItems'] : []);
}
