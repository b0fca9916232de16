import { isObject, type Json, type JsonObject, jsonEqual, keysOfBoth, member, pointerTo } from '../base/json.ts';
import { printable } from '../base/quote.ts';
import type { Change } from './model/drift.ts';
import { change } from './model/rules.ts';
import { verbFor, wordingChange } from './model/wording.ts';

interface Argument {
  path: string;
  fields: JsonObject;
  isRequired: boolean;
}

function byName(list: Json | undefined): Map<string, Argument> {
  const found = new Map<string, Argument>();
  for (const [index, fields] of (Array.isArray(list) ? list : []).entries()) {
    if (!isObject(fields) || typeof fields.name !== 'string') continue;
    found.set(fields.name, { path: pointerTo('/arguments', index), fields, isRequired: fields.required === true });
  }
  return found;
}

function fieldChanges(subject: string, old: Argument, now: Argument): Change[] {
  return keysOfBoth(old.fields, now.fields).flatMap((field) => {
    const [was, is] = [member(old.fields, field), member(now.fields, field)];
    if (jsonEqual(was, is)) return [];
    const [path, what] = [pointerTo(now.path, field), `${printable(field)} of ${subject}`];
    if (field === 'description' || field === 'title') return wordingChange(path, what, was, is);
    if (field !== 'required' || old.isRequired === now.isRequired) {
      return change('metadata-changed', path, `${what} ${verbFor(was, is)}`);
    }
    return now.isRequired
      ? change('prompt-required-added', now.path, `${subject} is now required`)
      : change('prompt-required-removed', now.path, `${subject} is no longer required`);
  });
}

/** The changes between two versions of a prompt's `arguments`. */
export function argumentChanges(before: Json | undefined, after: Json | undefined): Change[] {
  const [old, now] = [byName(before), byName(after)];
  return [...new Set([...old.keys(), ...now.keys()])].flatMap((name) => {
    const [was, is, subject] = [old.get(name), now.get(name), `argument ${printable(name)}`];
    if (was && is) return fieldChanges(subject, was, is);
    const { path, isRequired } = (was ?? is) as Argument;
    if (was) return change('prompt-argument-removed', path, `${subject} was removed`);
    return isRequired
      ? change('prompt-required-added', path, `new ${subject} is required`)
      : change('prompt-argument-added', path, `${subject} was added`);
  });
}
