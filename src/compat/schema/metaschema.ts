import { isObject } from '../../base/json.ts';
import { type Form, type Forms, flag, formsOf, hasForms, number, schema, text, typeName } from '../../probe/forms.ts';
import type { Subschema } from './subschemas.ts';

export type Dialect = 'draft-07' | '2020-12';

const count: Form = (value) => Number.isInteger(value) && (value as number) >= 0;
const schemas: Form = (value) => Array.isArray(value) && value.length > 0 && value.every(schema);
const schemaMap: Form = (value) => isObject(value) && Object.values(value).every(schema);
const names: Form = (value) => Array.isArray(value) && value.every(text) && new Set(value).size === value.length;

const SHARED = formsOf(
  ['$id $ref $schema $comment title description pattern format', text],
  ['uniqueItems readOnly', flag],
  ['maximum minimum exclusiveMaximum exclusiveMinimum', number],
  ['multipleOf', (value) => typeof value === 'number' && value > 0],
  ['maxLength minLength maxItems minItems maxProperties minProperties', count],
  ['additionalProperties propertyNames contains not if then else', schema],
  ['allOf anyOf oneOf', schemas],
  ['properties patternProperties definitions', schemaMap],
  ['required', names],
  ['enum examples', Array.isArray],
  [
    'type',
    (value) => typeName(value) || (Array.isArray(value) && value.length > 0 && names(value) && value.every(typeName)),
  ],
);

const FORMS: Record<Dialect, Forms> = {
  'draft-07': new Map([
    ...SHARED,
    ...formsOf(['items', (value) => schema(value) || schemas(value)], ['additionalItems', schema]),
  ]),
  '2020-12': new Map([
    ...SHARED,
    ...formsOf(
      ['items unevaluatedItems unevaluatedProperties', schema],
      ['prefixItems', schemas],
      ['$defs dependentSchemas', schemaMap],
      ['minContains maxContains', count],
      ['deprecated writeOnly', flag],
    ),
  ]),
};

/** Whether every keyword in a schema's parts has the form that the dialect's metaschema asks for. */
export function conforms(parts: readonly Subschema[], dialect: Dialect): boolean {
  const forms = FORMS[dialect];
  // What stands under a keyword that the dialect does not know is data.
  return parts.every((part) => hasForms(part.schema, forms) || !part.under.every((keyword) => forms.has(keyword)));
}
