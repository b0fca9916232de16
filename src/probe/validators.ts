import { isObject, type Json, type JsonObject } from '../base/json.ts';

// Written by hand because loading zod would take one CLI check past 0.6 of the SDK script's time (bench/cli.bench.ts).

/** Tests the value of a field. It is not called for a field that is absent. */
export type Validator = (value: Json) => boolean;
export type FieldValidators = ReadonlyMap<string, Validator>;

export const isString: Validator = (value) => typeof value === 'string';
export const isBoolean: Validator = (value) => typeof value === 'boolean';
export const isNumber: Validator = (value) => typeof value === 'number';
export const isSchema: Validator = (value) => typeof value === 'boolean' || isObject(value);
export const isStringList: Validator = (value) => Array.isArray(value) && value.every(isString);

const TYPE_NAMES: readonly Json[] = ['null', 'boolean', 'object', 'array', 'number', 'integer', 'string'];
export const isTypeName: Validator = (value) => TYPE_NAMES.includes(value);

export const stringsOf = (value: Json | undefined): string[] =>
  Array.isArray(value) ? value.filter((item) => typeof item === 'string') : [];

/** Builds a map from field name to validator. Each row names its fields separated by spaces. */
export function fieldValidators(...rows: [names: string, form: Validator][]): FieldValidators {
  return new Map(rows.flatMap(([names, form]) => names.split(' ').map((name) => [name, form] as const)));
}

export function hasValidFields(object: JsonObject, validators: FieldValidators): boolean {
  for (const name in object) if (validators.get(name)?.(object[name] as Json) === false) return false;
  return true;
}

export function oneOf(...allowed: Json[]): Validator {
  return (value) => allowed.includes(value);
}

/** A validator for an object with these optional fields. */
export function objectWith(...rows: Parameters<typeof fieldValidators>): Validator {
  const validators = fieldValidators(...rows);
  return (value) => isObject(value) && hasValidFields(value, validators);
}

/** The names of the fields that fail their validator. */
export function invalidFields(object: JsonObject, validators: FieldValidators): string[] {
  return Object.keys(object).filter((name) => validators.get(name)?.(object[name] as Json) === false);
}
