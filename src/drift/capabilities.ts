import { isObject, type Json, jsonEqual, keysOfBoth, member, pointerTo } from '../base/json.ts';
import { printable, quote } from '../base/quote.ts';
import type { Change } from './model/drift.ts';
import { change, type Rule } from './model/rules.ts';
import { LIST_PARTS, LISTS, partOf } from './parts.ts';
import type { Snapshot } from './snapshot.ts';

/** The capabilities that let a caller send some request, which fails once they are gone. */
const USED_BY_CALLERS = /^(?:tools|prompts|resources(?:\.subscribe)?|completions|logging|tasks(?:\..*)?)$/s;
/** These only hold other capabilities, whose meaning we do not know. */
const CONTAINERS = new Set(['experimental', 'extensions']);
/** Nothing below a longer path is listed, or one huge name above many edits would make a huge report. */
const MAX_PATH_LENGTH = 200;

const isOn = (value: Json | undefined): boolean => value !== undefined && value !== null && value !== false;
const shown = (value: Json | undefined): string => (value === undefined ? 'unset' : quote(value));

/** Nobody can have used a list capability whose lists were empty. */
function offeredNothing(snapshot: Snapshot, name: string): boolean {
  const lists = LIST_PARTS.filter((part) => LISTS[part].capability === name);
  return lists.length > 0 && lists.every((part) => partOf(snapshot, part)?.length === 0);
}

function removalRule(steps: string[], before: Snapshot): Rule {
  const name = steps.join('.');
  if (CONTAINERS.has(steps[0] as string)) return 'extension-changed';
  return USED_BY_CALLERS.test(name) && !offeredNothing(before, name)
    ? 'capability-removed'
    : 'unused-capability-removed';
}

function changesAt(steps: string[], was: Json | undefined, is: Json | undefined, before: Snapshot): Change[] {
  if (jsonEqual(was, is)) return [];
  const path = steps.reduce<string>(pointerTo, '/capabilities');
  const subject = `the capability ${printable(steps.join('.'))}`;
  if (path.length > MAX_PATH_LENGTH) return [change('extension-changed', path, `${subject} changed`)];
  const isContainer = steps.length === 1 && CONTAINERS.has(steps[0] as string);
  if (isContainer || (isObject(was) && isObject(is))) {
    const inner = keysOfBoth(was, is).flatMap((key) =>
      changesAt([...steps, key], member(was, key), member(is, key), before),
    );
    if (inner.length > 0) return inner;
  } else if (isOn(was) !== isOn(is)) {
    return [
      change(
        isOn(is) ? 'capability-added' : removalRule(steps, before),
        path,
        `${subject} was ${isOn(is) ? 'added' : 'removed'}`,
      ),
    ];
  } else if (isOn(is) && CONTAINERS.has(steps[0] as string)) {
    return [change('extension-changed', path, `${subject} changed`)];
  }
  return [change('metadata-changed', path, `${subject} was ${shown(was)}, is ${shown(is)}, which means the same here`)];
}

/** Nothing is compared unless both snapshots know the capabilities. */
export function capabilityChanges(before: Snapshot, after: Snapshot): Change[] {
  const [old, now] = [before.capabilities, after.capabilities];
  if (!old || !now) return [];
  return keysOfBoth(old, now)
    .sort()
    .flatMap((name) => changesAt([name], member(old, name), member(now, name), before));
}
