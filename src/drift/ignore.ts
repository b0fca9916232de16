// Ignore entries: globs over `PART[:NAME[/PATH]]` that take something out of both snapshots before they are compared.
import { matchesGlob } from '../base/glob.ts';
import {
  isObject,
  type Json,
  type JsonObject,
  jsonEqual,
  keysOfBoth,
  member,
  pointerSteps,
  pointerTo,
} from '../base/json.ts';
import { groupBy } from '../base/memo.ts';
import { quote } from '../base/quote.ts';
import { buildSnapshot, itemId, LIST_PARTS, LISTS, type ListPart, nameOf, PARTS, type Part, splitId } from './parts.ts';
import { canonicalSnapshot, comparedParts, type Snapshot } from './snapshot.ts';

const MAX_IGNORE_LENGTH = 500;
const MAX_SUGGESTIONS = 10;

/** Why an entry cannot be used, as a sentence without its full stop, or undefined if it can. */
export function ignoreProblem(entry: string): string | undefined {
  if (entry.length > MAX_IGNORE_LENGTH) return `an entry may have ${MAX_IGNORE_LENGTH} characters at most`;
  const [partGlob, rest] = splitId(entry);
  const parts = PARTS.filter((part) => matchesGlob(partGlob, part));
  if (parts.length === 0) {
    return `${quote(entry)} must start with one of ${PARTS.join(', ')}. For a tool, write tools:NAME or tools:NAME/PATH`;
  }
  if (rest === '') return `${quote(entry)} has no name after its colon`;
  if (rest !== undefined && parts.every((part) => part === 'instructions')) {
    return 'the instructions are one text, so write instructions with nothing after it';
  }
  return undefined;
}

/** Globs for the keys along a path, as a linked list. `**` stands for any number of keys, and null for the whole value. */
type PathGlob = { key: string; rest: PathGlob } | null;

/** Every way to read `NAME[/PATH]`, since a URI has slashes of its own. */
function readings(text: string): { name: string; path: PathGlob }[] {
  const ends = [...Array.from(text.matchAll(/\//g), ({ index }) => index), text.length];
  return ends.map((end) => ({
    name: text.slice(0, end),
    path: pointerSteps(text.slice(end)).reduceRight<PathGlob>((rest, key) => ({ key, rest }), null),
  }));
}

/** What is left of the paths one key further down. Each is kept once, which bounds the work that `**` causes. */
function below(paths: Set<PathGlob>, key: string): Set<PathGlob> {
  const rests = new Set<PathGlob>();
  for (let path of paths) {
    for (; path?.key === '**'; path = path.rest) rests.add(path);
    if (!path || matchesGlob(path.key, key)) rests.add(path?.rest ?? null);
  }
  return rests;
}

/** The value without what the paths match, or undefined if one matches all of it. */
function without(value: Json, paths: Set<PathGlob>): Json | undefined {
  if (paths.has(null)) return undefined;
  if (paths.size === 0 || typeof value !== 'object' || value === null) return value;
  const kept = Object.entries(value)
    .map(([key, inner]) => [key, without(inner, below(paths, key))] as const)
    .filter((entry): entry is [string, Json] => entry[1] !== undefined);
  return Array.isArray(value) ? kept.map(([, inner]) => inner) : Object.fromEntries(kept);
}

/** What follows `PART:` in each entry for this part. An entry for the whole part gives undefined. */
function restsFor(part: Part, entries: readonly string[]): (string | undefined)[] {
  return entries.map(splitId).flatMap(([partGlob, rest]) => (matchesGlob(partGlob, part) ? [rest] : []));
}

/** Whether nothing in this part is compared, so that it does not matter if it cannot be read. */
export function ignoresPart(entries: readonly string[], part: Part): boolean {
  return restsFor(part, entries).some((rest) => rest === undefined || rest === '*');
}

/** The snapshot without what the entries match. Apply it to both sides of a comparison. */
export function withoutIgnored(snapshot: Snapshot, entries: readonly string[]): Snapshot {
  if (entries.length === 0) return snapshot;
  const parts = comparedParts(snapshot);
  return buildSnapshot((part) => {
    if (ignoresPart(entries, part)) return part === 'capabilities' ? undefined : part === 'instructions' ? null : [];
    const globs = restsFor(part, entries).flatMap((rest) => readings(rest as string));
    const strip = (name: string, value: Json): Json | undefined =>
      without(value, new Set(globs.filter((glob) => matchesGlob(glob.name, name)).map(({ path }) => path)));
    if (part === 'instructions' || !parts[part] || globs.length === 0) return parts[part];
    if (part === 'capabilities') {
      const stripped = Object.entries(parts[part]).map(([name, value]) => [name, strip(name, value)]);
      // Without its capability, a list that was not read would look empty. So both sides get an ignored one.
      const kept = LIST_PARTS.map((list) => LISTS[list].capability).filter((name) => strip(name, {}) === undefined);
      return Object.fromEntries([
        ...stripped.filter(([, value]) => value !== undefined),
        ...kept.map((name) => [name, {}]),
      ]);
    }
    return parts[part].flatMap((entry) => {
      const name = nameOf(part, entry);
      const stripped = strip(name, entry) as JsonObject | undefined;
      return stripped ? [{ ...stripped, [LISTS[part].key]: name }] : [];
    });
  });
}

/** The paths at which two values differ. An array that is not a list of objects counts as one value. */
function differingPaths(a: Json | undefined, b: Json | undefined, path: string): string[] {
  if (jsonEqual(a, b)) return [];
  if (isObject(a) && isObject(b)) {
    return keysOfBoth(a, b).flatMap((key) => differingPaths(member(a, key), member(b, key), pointerTo(path, key)));
  }
  const isData = /\/(?:enum|examples|default|const)$/.test(path);
  if (isData || !Array.isArray(a) || !Array.isArray(b) || a.length !== b.length || !a.every(isObject)) return [path];
  return a.flatMap((item, index) => differingPaths(item, b[index], pointerTo(path, index)));
}

function listEntries(part: ListPart, before: JsonObject[], after: JsonObject[]): string[] {
  const [old, now] = [groupBy(before, (entry) => nameOf(part, entry)), groupBy(after, (entry) => nameOf(part, entry))];
  const names = [...new Set([...old.keys(), ...now.keys()])];
  const unpaired = names.filter((name) => !old.has(name) || !now.has(name));
  // Names that come and go and differ only in their numbers, such as `report-17` and `report-18`, share one glob.
  const families = groupBy(unpaired, (name) =>
    name.replace(/[\da-f-]{8,}|\d+/g, (run) => (/\d/.test(run) ? '*' : run)),
  );
  const wholeItems = [...families].flatMap(([glob, members]) => (members.length > 1 ? [glob] : members));
  const byPath = groupBy(
    names.flatMap((name) => {
      const [was, is] = [old.get(name), now.get(name)];
      if (!was || !is) return [];
      const paths =
        was.length === 1 && is.length === 1 ? differingPaths(was[0], is[0], '') : jsonEqual(was, is) ? [] : [''];
      return paths.map((path) => ({ name, path }));
    }),
    ({ path }) => path,
  );
  const fields = [...byPath].flatMap(([path, found]) =>
    path !== '' && found.length > 3 ? [`*${path}`] : found.map(({ name }) => `${name}${path}`),
  );
  return [...fields, ...wholeItems].map((rest) => itemId(part, rest));
}

/**
 * The narrowest entries that silence what differs between two snapshots. Give it two checks in a row of a server that
 * keeps changing, and not the baseline, or it would silence real changes too. It offers nothing if too much differs.
 */
export function suggestIgnore(before: Snapshot, after: Snapshot): string[] {
  const [old, now] = [canonicalSnapshot(before), canonicalSnapshot(after)];
  const entries = PARTS.flatMap((part) => {
    if (old[part] === undefined || now[part] === undefined) return [];
    if (part === 'instructions') return old[part] === now[part] ? [] : [part];
    if (part === 'capabilities') {
      const [was, is] = [old[part], now[part]];
      return keysOfBoth(was, is).flatMap((name) =>
        differingPaths(member(was, name), member(is, name), itemId(part, name)),
      );
    }
    return listEntries(part, old[part], now[part]);
  });
  return entries.length > MAX_SUGGESTIONS ? [] : entries.filter((entry) => !ignoreProblem(entry));
}
