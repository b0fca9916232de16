// Lists the texts whose words changed, came or went between two versions of one item.
import type { JsonObject } from '../base/json.ts';
import { groupBy } from '../base/memo.ts';
import { mapSteps, type Steps } from '../base/steps.ts';
import type { Change, TextChange } from './model/drift.ts';
import { REMOVED } from './model/rules.ts';
import { wordDiff } from './model/wording.ts';
import { type ModelText, pathOf, TextCollector } from './model-texts.ts';
import { haveSameWords, sentencesOf, wordsOf } from './words.ts';

/** One huge name above many texts would make a report far larger than the item. The texts past this are joined. */
const MAX_PATH_CHARACTERS = 2 ** 18;

const REMOVALS = new Set<string>([...Object.values(REMOVED), 'prompt-argument-removed']);

interface Edit {
  old: ModelText | undefined;
  now: ModelText | undefined;
  /** The sentences that only the old text has, and those that only the new one has. */
  gone: string[];
  came: string[];
}

function notIn<T>(items: T[], others: T[], keyOf: (item: T) => string): T[] {
  const keys = new Set(others.map(keyOf));
  return items.filter((item) => !keys.has(keyOf(item)));
}

/** The edits among the texts at one place, such as the descriptions of a union's branches. */
function editsAt(before: ModelText[], after: ModelText[]): Edit[] {
  if (before.length === after.length && before.every(({ text }, index) => text === after[index]?.text)) return [];
  const words = ({ text }: ModelText): string => wordsOf(text);
  const [removed, added] = [notIn(before, after, words), notIn(after, before, words)];
  return Array.from({ length: Math.max(removed.length, added.length) }, (_, index): Edit[] => {
    const [old, now] = [removed[index], added[index]];
    const [was, is] = [old?.text ?? '', now?.text ?? ''];
    if (haveSameWords(was, is)) return [];
    const [oldSentences, newSentences] = [sentencesOf(was), sentencesOf(is)];
    const [gone, came] = [notIn(oldSentences, newSentences, String), notIn(newSentences, oldSentences, String)];
    return [{ old, now, gone, came }];
  }).flat();
}

/**
 * Drops the edits that only move sentences within the item. A text that swaps one sentence for another stays, even if
 * both are elsewhere: two parameters that trade descriptions have traded meanings.
 */
function withoutMoves(edits: Edit[], before: ModelText[], after: ModelText[]): Edit[] {
  const shared = (texts: ModelText[]): string[] =>
    texts.flatMap(({ text, isShared }) => (isShared ? sentencesOf(text) : []));
  const origins = new Set([...edits.flatMap(({ gone }) => gone), ...shared(before)]);
  const destinations = new Set([...edits.flatMap(({ came }) => came), ...shared(after)]);
  return edits.filter(
    ({ gone, came }) =>
      (gone.length > 0 && came.length > 0) ||
      gone.some((sentence) => !destinations.has(sentence)) ||
      came.some((sentence) => !origins.has(sentence)),
  );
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
  for (const edit of withoutMoves(edits, oldTexts, newTexts)) {
    if (pathCharacters > MAX_PATH_CHARACTERS) {
      rest.push(edit);
      continue;
    }
    const path = pathOf((edit.now ?? edit.old)?.position);
    pathCharacters += path.length;
    if (!edit.now && isBelowAny(path, removed)) continue;
    listed.push({ ...item, path, wordDiff: wordDiff(edit.old?.text ?? '', edit.now?.text ?? '') });
    yield;
  }
  if (rest.length === 0) return listed;
  const joined = (side: 'old' | 'now'): string => rest.flatMap((edit) => edit[side]?.text ?? []).join('\n');
  return [...listed, { ...item, path: '', wordDiff: wordDiff(joined('old'), joined('now')) }];
}
