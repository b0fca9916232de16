import { isObject, type Json, type JsonObject, member } from '../../../base/json.ts';
import { variantsOf } from '../../components/parameters.ts';

const MAX_VALUES = 100;

const FORMATS: Record<string, string> = {
  date: '2027-01-01',
  'date-time': '2027-01-01T00:00:00Z',
  email: 'someone@example.com',
  uri: 'https://example.com',
  uuid: '00000000-0000-4000-8000-000000000000',
};

const firstOf = (list: Json | undefined): Json | undefined => (Array.isArray(list) ? list[0] : list);
const numberOr = (value: Json | undefined, fallback: number): number => (typeof value === 'number' ? value : fallback);

function sampleNumber({ minimum, maximum, exclusiveMinimum, exclusiveMaximum }: JsonObject): number {
  const low = Math.max(numberOr(minimum, -Infinity), numberOr(exclusiveMinimum, -Infinity) + 1);
  const high = Math.min(numberOr(maximum, Infinity), numberOr(exclusiveMaximum, Infinity) - 1);
  return Math.min(Math.max(1, low), high);
}

function sampleText({ format, minLength, maxLength }: JsonObject): string {
  const formatted = member(FORMATS, String(format));
  if (typeof formatted === 'string') return formatted;
  return 'test'.padEnd(Math.min(numberOr(minLength, 0), 100), 'x').slice(0, numberOr(maxLength, 100));
}

/** A starting point for a person to edit: each required parameter, with a value that its schema gives or suggests. */
export function sampleArguments(root: Json = {}): JsonObject {
  let values = 0;

  function sampleObject(variants: JsonObject[]): JsonObject {
    const required = variants.flatMap(({ required }) => (Array.isArray(required) ? required : []));
    const names = required.filter((name) => typeof name === 'string').slice(0, MAX_VALUES);
    return Object.fromEntries(
      names.map((name) => [name, sample(variants.map(({ properties }) => member(properties, name)))]),
    );
  }

  /** Of a union, only the first branch is filled in. */
  function partsOf(schemas: (Json | undefined)[]): JsonObject[] {
    const own = variantsOf(root, schemas, ['allOf']);
    return variantsOf(root, [...own, ...own.map(({ anyOf, oneOf }) => firstOf(anyOf ?? oneOf))], ['allOf']);
  }

  function sample(schemas: (Json | undefined)[]): Json {
    if (++values > MAX_VALUES) return null;
    const variants = partsOf(schemas);
    const schema: JsonObject = Object.assign({}, ...variants.toReversed());
    const given = schema.const ?? schema.default ?? firstOf(schema.examples) ?? firstOf(schema.enum);
    if (given !== undefined) return given;
    switch (firstOf(schema.type) ?? (isObject(schema.properties) ? 'object' : 'string')) {
      case 'object':
        return sampleObject(variants);
      case 'array':
        return [sample([schema.items])];
      case 'integer':
      case 'number':
        return sampleNumber(schema);
      case 'boolean':
        return false;
      case 'null':
        return null;
      default:
        return sampleText(schema);
    }
  }

  return sampleObject(partsOf([root]));
}
