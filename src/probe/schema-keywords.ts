import { isObject } from '../base/json.ts';
import {
  type FieldValidators,
  fieldValidators,
  isBoolean,
  isNumber,
  isSchema,
  isString,
  isTypeName,
  type Validator,
} from './validators.ts';

// The form that each dialect's metaschema gives to the value of a keyword.

export type Dialect = 'draft-07' | '2020-12';

const isCount: Validator = (value) => Number.isInteger(value) && (value as number) >= 0;
const isSchemaList: Validator = (value) => Array.isArray(value) && value.length > 0 && value.every(isSchema);
const isSchemaMap: Validator = (value) => isObject(value) && Object.values(value).every(isSchema);
const isNameSet: Validator = (value) =>
  Array.isArray(value) && value.every(isString) && new Set(value).size === value.length;

const SHARED = fieldValidators(
  ['$id $ref $schema $comment title description pattern format', isString],
  ['uniqueItems readOnly', isBoolean],
  ['maximum minimum exclusiveMaximum exclusiveMinimum', isNumber],
  ['multipleOf', (value) => typeof value === 'number' && value > 0],
  ['maxLength minLength maxItems minItems maxProperties minProperties', isCount],
  ['additionalProperties propertyNames contains not if then else', isSchema],
  ['allOf anyOf oneOf', isSchemaList],
  ['properties patternProperties definitions', isSchemaMap],
  ['required', isNameSet],
  ['enum examples', Array.isArray],
  [
    'type',
    (value) =>
      isTypeName(value) || (Array.isArray(value) && value.length > 0 && isNameSet(value) && value.every(isTypeName)),
  ],
);

export const KEYWORD_FORMS: Record<Dialect, FieldValidators> = {
  'draft-07': new Map([
    ...SHARED,
    ...fieldValidators(['items', (value) => isSchema(value) || isSchemaList(value)], ['additionalItems', isSchema]),
  ]),
  '2020-12': new Map([
    ...SHARED,
    ...fieldValidators(
      ['items unevaluatedItems unevaluatedProperties', isSchema],
      ['prefixItems', isSchemaList],
      ['$defs dependentSchemas', isSchemaMap],
      ['minContains maxContains', isCount],
      ['deprecated writeOnly', isBoolean],
    ),
  ]),
};
