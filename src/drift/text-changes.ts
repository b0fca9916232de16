// Lists the texts whose words changed, came or went between two versions of one item.
import { type JsonObject, pointerOf } from '../base/json.ts';
import { groupBy } from '../base/memo.ts';
import { mapSteps, type Steps } from '../base/steps.ts';
import type { Change, TextChange } from './model/drift.ts';
import { REMOVED } from './model/rules.ts';
import { wordDiff } from './model/wording.ts';
import { type ModelText, TextCollector } from './model-texts.ts';
import { haveSameWords, sentencesOf, wordsOf } from './words.ts';

/** One huge name above many texts would make a report far larger than the item. The texts past this are joined. */
const MAX_PATH_CHARACTERS = 2 ** 18;

const REMOVALS = new Set<string>([...Object.values(REMOVED), 'prompt-argument-removed']);

interface Edit {
  old: ModelText | undefined;
  now: ModelText | undefined;
}

/** The items that only the first list has, and those that only the second has. */
function unshared<T>(first: T[], second: T[], keyOf: (item: T) => string): [T[], T[]] {
  const [firstKeys, secondKeys] = [first.map(keyOf), second.map(keyOf)];
  const without = (items: T[], keys: string[], others: Set<string>): T[] =>
    items.filter((_, index) => !others.has(keys[index] as string));
  return [without(first, firstKeys, new Set(secondKeys)), without(second, secondKeys, new Set(firstKeys))];
}

/** The edits among the texts at one place, such as the descriptions of a union's branches. */
function editsAt(before: ModelText[], after: ModelText[]): Edit[] {
  let [removed, added] = unshared(before, after, ({ text }) => text);
  if (removed.length * added.length > 1) [removed, added] = unshared(removed, added, ({ text }) => wordsOf(text));
  return Array.from({ length: Math.max(removed.length, added.length) }, (_, index) => ({
    old: removed[index],
    now: added[index],
  })).filter(({ old, now }) => !haveSameWords(old?.text ?? '', now?.text ?? ''));
}

const wordsOfEach = (sentences: string[]): string[] => sentences.map(wordsOf).filter(Boolean);

/** The words of the sentences that only the old text has, and of those that only the new one has. */
function sentenceChanges({ old, now }: Edit): { gone: string[]; came: string[] } {
  const [was, is] = unshared(sentencesOf(old?.text ?? ''), sentencesOf(now?.text ?? ''), String);
  const [gone, came] = unshared(wordsOfEach(was), wordsOfEach(is), String);
  return { gone, came };
}

/**
 * Drops the edits that only move sentences within the item. A text that swaps one sentence for another stays, even if
 * both are elsewhere: two parameters that trade descriptions have traded meanings.
 */
function* withoutMovesSteps(edits: Edit[], before: ModelText[], after: ModelText[]): Steps<Edit[]> {
  if (before.length === 0) return edits;
  const changes = yield* mapSteps(edits, sentenceChanges);
  if (changes.every(({ gone, came }) => gone.length > 0 && came.length > 0)) return edits;
  const inDefinitions = (texts: ModelText[]): Steps<string[][]> =>
    mapSteps(texts, ({ text, isShared }) => (isShared ? wordsOfEach(sentencesOf(text)) : []));
  const origins = new Set([...changes.map(({ gone }) => gone), ...(yield* inDefinitions(before))].flat());
  const destinations = new Set([...changes.map(({ came }) => came), ...(yield* inDefinitions(after))].flat());
  const isMove = changes.map(({ gone, came }) =>
    gone.length === 0
      ? came.every((sentence) => origins.has(sentence))
      : came.length === 0 && gone.every((sentence) => destinations.has(sentence)),
  );
  return edits.filter((_, index) => !isMove[index]);
}

function isBelowAny(path: string, parents: Set<string>): boolean {
  for (let end = path.length; end > 0; end = path.lastIndexOf('/', end - 1)) {
    if (parents.has(path.slice(0, end))) return true;
  }
  return false;
}

/**
 * `changes` are the item's other changes. The text of a parameter that they report as removed went with it, and is not
 * listed again.
 */
export function* textChangesSteps(
  item: Pick<TextChange, 'kind' | 'name'>,
  before: JsonObject[],
  after: JsonObject[],
  changes: Change[],
): Steps<TextChange[]> {
  const collector = new TextCollector();
  const oldTexts = (yield* mapSteps(before, (entry) => collector.textsOf(entry))).flat();
  const newTexts = (yield* mapSteps(after, (entry) => collector.textsOf(entry))).flat();
  const old = groupBy(oldTexts, ({ position }) => position.place);
  const now = groupBy(newTexts, ({ position }) => position.place);
  const places = new Set([...now.keys(), ...old.keys()]);
  const edits = (yield* mapSteps(places, (place) => editsAt(old.get(place) ?? [], now.get(place) ?? []))).flat();
  if (edits.length === 0) return [];

  const removed = new Set(changes.filter(({ rule }) => REMOVALS.has(rule)).map(({ path }) => path));
  const listed: TextChange[] = [];
  const rest: Edit[] = [];
  let pathCharacters = 0;
  for (const edit of yield* withoutMovesSteps(edits, oldTexts, newTexts)) {
    if (pathCharacters > MAX_PATH_CHARACTERS) {
      rest.push(edit);
      continue;
    }
    const path = pointerOf((edit.now ?? edit.old)?.position);
    pathCharacters += path.length;
    if (!edit.now && isBelowAny(path, removed)) continue;
    listed.push({ ...item, path, wordDiff: wordDiff(edit.old?.text ?? '', edit.now?.text ?? '') });
    yield;
  }
  if (rest.length === 0) return listed;
  const joined = (side: 'old' | 'now'): string => rest.flatMap((edit) => edit[side]?.text ?? []).join('\n');
  return [...listed, { ...item, path: '', wordDiff: wordDiff(joined('old'), joined('now')) }];
}
