import { isObject, type Json, jsonEqual, keysOfBoth, member, pointerTo } from '../../base/json.ts';
import type { Change } from '../model/drift.ts';
import type { Side } from '../model/rules.ts';
import { wordingChange } from '../model/wording.ts';
import { DATA, KEYED_BY_NAME, WORDING } from './keywords.ts';
import { labelBelow, subjectOf } from './label.ts';

/** One huge name above many edits would make a report far larger than the schema. */
const MAX_PATH_CHARACTERS = 2 ** 20;

/** The wording changes, if the schemas differ in nothing else. This handles most edits, however complex the schema. */
export function textOnlyChanges(before: Json, after: Json, side: Side): Change[] | undefined {
  const edits: Parameters<typeof wordingChange>[] = [];

  const sameSchema = (old: Json | undefined, now: Json | undefined, path: string, label: string): boolean => {
    if (Array.isArray(old) && Array.isArray(now) && old.length === now.length) {
      return old.every((item, index) => sameSchema(item, now[index], pointerTo(path, index), label));
    }
    if (!isObject(old) || !isObject(now)) return old === now;
    return keysOfBoth(old, now).every((keyword) => {
      const [was, is] = [member(old, keyword), member(now, keyword)];
      if (was === is) return true;
      const at = pointerTo(path, keyword);
      if (WORDING.has(keyword)) {
        if (!jsonEqual(was, is)) edits.push([at, `${keyword} of ${subjectOf(label, side)}`, was, is]);
        return true;
      }
      if (DATA.has(keyword) || keyword === 'dependentRequired') return jsonEqual(was, is);
      if (!KEYED_BY_NAME.has(keyword) || !isObject(was) || !isObject(is)) {
        return sameSchema(was, is, at, keyword === 'items' ? labelBelow(label, 0) : label);
      }
      return keysOfBoth(was, is).every((name) =>
        sameSchema(member(was, name), member(is, name), pointerTo(at, name), labelBelow(label, name)),
      );
    });
  };

  if (!sameSchema(before, after, `/${side}Schema`, '')) return undefined;
  const isBounded = edits.reduce((sum, [path]) => sum + path.length, 0) <= MAX_PATH_CHARACTERS;
  return isBounded ? edits.map((edit) => wordingChange(...edit)) : undefined;
}
