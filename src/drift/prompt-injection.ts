// The prompt injection detector: it reports hidden characters and instructions to the model in a tool's text.
import { isObject, type Json, type JsonObject, type LinkedPath, pointerOf } from '../base/json.ts';
import { codePointName, listOf, printable, quote } from '../base/quote.ts';
import { hiddenCharacters } from './hidden-text.ts';
import { findInjectionPhrases } from './injection-phrases.ts';
import type { Change } from './model/drift.ts';
import { change } from './model/rules.ts';

const MAX_CHANGES = 20;

/** Every string and key in a value, since a model reads them all, each with the first position at which it occurs. */
function textsOf(value: Json, position?: LinkedPath, texts = new Map<string, LinkedPath>()): Map<string, LinkedPath> {
  if (typeof value === 'string' && !texts.has(value)) texts.set(value, position);
  if (typeof value !== 'object' || value === null) return texts;
  for (const step of Object.keys(value)) {
    const below = { step, parent: position };
    if (isObject(value)) textsOf(step, below, texts);
    textsOf((value as JsonObject)[step] as Json, below, texts);
  }
  return texts;
}

/** Returns a filter that keeps an item only once it has occurred more often than it does in `known`. */
function exceeding(known: string[]): (item: string) => boolean {
  const counts = new Map<string, number>();
  for (const item of known) counts.set(item, (counts.get(item) ?? 0) + 1);
  return (item) => {
    const left = counts.get(item) ?? 0;
    counts.set(item, left - 1);
    return left <= 0;
  };
}

/**
 * Reports the hidden characters and prompt injection phrases that are new in `after`. Those that `before` had already
 * are not reported, even if they moved.
 */
export function detectPromptInjection(before: Json, after: Json): Change[] {
  const [old, now] = [textsOf(before), textsOf(after)];
  const suspects = [...now]
    .filter(([text]) => !old.has(text))
    .map(([text, position]) => ({ position, hidden: hiddenCharacters(text), phrases: findInjectionPhrases(text) }))
    .filter(({ hidden, phrases }) => hidden.length + phrases.length > 0);
  if (suspects.length === 0) return [];

  const replaced = [...old.keys()].filter((text) => !now.has(text));
  const isNewCharacter = exceeding(replaced.flatMap(hiddenCharacters));
  const isNewPhrase = exceeding(replaced.flatMap(findInjectionPhrases).map(({ words }) => words));
  const changes: Change[] = [];
  for (const { position, hidden, phrases } of suspects) {
    if (changes.length >= MAX_CHANGES) break;
    const path = pointerOf(position);
    const where = printable(path.slice(1).replaceAll('/properties/', '/').replaceAll('/', '.'));
    const characters = [...new Set(hidden.filter(isNewCharacter))].map(codePointName);
    if (characters.length > 0) {
      changes.push(
        change('hidden-characters', path, `${where} gained invisible characters: ${listOf(characters, 'and')}`),
      );
    }
    const phrase = phrases.find(({ words }) => isNewPhrase(words));
    if (phrase)
      changes.push(
        change('model-instructions', path, `${where} tells the model ${phrase.purpose}: ${quote(phrase.words)}`),
      );
  }
  return changes;
}
