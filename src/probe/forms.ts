import { isObject, type Json, type JsonObject } from '../base/json.ts';

/** What a member must look like, if it is there. */
export type Form = (value: Json) => boolean;
export type Forms = ReadonlyMap<string, Form>;

export const text: Form = (value) => typeof value === 'string';
export const flag: Form = (value) => typeof value === 'boolean';
export const number: Form = (value) => typeof value === 'number';
export const schema: Form = (value) => typeof value === 'boolean' || isObject(value);
export const textList: Form = (value) => Array.isArray(value) && value.every(text);

const TYPE_NAMES: readonly Json[] = ['null', 'boolean', 'object', 'array', 'number', 'integer', 'string'];
export const typeName: Form = (value) => TYPE_NAMES.includes(value);

export const stringsOf = (value: Json | undefined): string[] =>
  Array.isArray(value) ? value.filter((item) => typeof item === 'string') : [];

/** Turns a list of which members take which form into a look-up by name. */
export function formsOf(...rows: [names: string, form: Form][]): Forms {
  return new Map(rows.flatMap(([names, form]) => names.split(' ').map((name) => [name, form] as const)));
}

export function hasForms(object: JsonObject, forms: Forms): boolean {
  for (const name in object) if (forms.get(name)?.(object[name] as Json) === false) return false;
  return true;
}

export function oneOf(...allowed: Json[]): Form {
  return (value) => allowed.includes(value);
}

/** An object whose members have these forms. */
export function shaped(...rows: Parameters<typeof formsOf>): Form {
  const forms = formsOf(...rows);
  return (value) => isObject(value) && hasForms(value, forms);
}

/** The names of the members that lack their form. */
export function misfits(object: JsonObject, forms: Forms): string[] {
  return Object.keys(object).filter((name) => forms.get(name)?.(object[name] as Json) === false);
}
