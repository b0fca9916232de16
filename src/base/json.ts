export type Json = null | boolean | number | string | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json };

export function parseOrUndefined(text: string): Json | undefined {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** A member that the object itself holds: `constructor` and `__proto__` are names like any other. */
export function member(value: Json | undefined, key: string): Json | undefined {
  return isObject(value) && Object.hasOwn(value, key) ? value[key] : undefined;
}

export function withoutNulls<Value>(value: Record<string, Value>): Record<string, Value> {
  return Object.fromEntries(Object.entries(value).filter(([, item]) => item !== null));
}

export function setMember(target: JsonObject, key: string, value: Json): void {
  if (key !== '__proto__') target[key] = value;
  else Object.defineProperty(target, key, { value, enumerable: true, writable: true, configurable: true });
}

/** The names in either object, each once. */
export function keysOfBoth(a: Json | undefined, b: Json | undefined): string[] {
  const keys = isObject(a) ? Object.keys(a) : [];
  if (isObject(b)) for (const key of Object.keys(b)) if (member(a, key) === undefined) keys.push(key);
  return keys;
}

export function jsonEqual(a: Json | undefined, b: Json | undefined): boolean {
  if (a === b) return true;
  if (Array.isArray(a)) return Array.isArray(b) && a.length === b.length && a.every((item, i) => jsonEqual(item, b[i]));
  if (!isObject(a) || !isObject(b)) return false;
  const keys = Object.keys(a);
  return (
    keys.length === Object.keys(b).length && keys.every((key) => Object.hasOwn(b, key) && jsonEqual(a[key], b[key]))
  );
}

/** A copy of the object with its keys in order and each member passed through `convert`. */
export function sortedObject(value: JsonObject, convert: (item: Json, key: string) => Json): JsonObject {
  const copy: JsonObject = {};
  for (const key of Object.keys(value).sort()) setMember(copy, key, convert(value[key] as Json, key));
  return copy;
}

export function withSortedKeys(value: Json): Json {
  if (Array.isArray(value)) return value.map(withSortedKeys);
  return isObject(value) ? sortedObject(value, withSortedKeys) : value;
}

/** Equal for two values exactly when they are equal as JSON. */
export function jsonKey(value: Json): string {
  return JSON.stringify(withSortedKeys(value));
}

/** A copy of the value in which the object at the end of the steps is replaced. */
export function updatedAt(
  value: Json,
  [step, ...rest]: (string | number)[],
  update: (object: JsonObject) => Json,
): Json {
  if (step === undefined) return update(value as JsonObject);
  const updated = updatedAt((value as JsonObject)[step] as Json, rest, update);
  return Array.isArray(value) ? value.with(step as number, updated) : { ...(value as JsonObject), [step]: updated };
}

/** Extends a JSON Pointer by one step. */
export function pointerTo(parent: string, step: string | number): string {
  const needsEscape = typeof step === 'string' && (step.includes('~') || step.includes('/'));
  return `${parent}/${needsEscape ? step.replaceAll('~', '~0').replaceAll('/', '~1') : step}`;
}

/** A path as a linked list of keys, which is cheaper to extend than a JSON Pointer. Undefined is the root. */
export type LinkedPath = { step: string; parent: LinkedPath } | undefined;

export function pointerOf(path: LinkedPath): string {
  return path ? pointerTo(pointerOf(path.parent), path.step) : '';
}

/** One step of a JSON Pointer as the key that it stands for. */
export function unescapeStep(step: string): string {
  return step.replaceAll('~1', '/').replaceAll('~0', '~');
}

/** The keys along a JSON Pointer. */
export function pointerSteps(pointer: string): string[] {
  return pointer.split('/').slice(1).map(unescapeStep);
}
