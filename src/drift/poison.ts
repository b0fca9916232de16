import type { Change } from './drift.ts';
import { hiddenCharacters } from './hidden-text.ts';
import { isObject, type Json, pointerTo } from './json.ts';
import { ordersIn } from './orders.ts';
import { codePointName, listOf, printable, quote } from './quote.ts';
import { change } from './rules.ts';

const MAX_FINDINGS = 20;

/** Every string and key in a value, each with the first path that it is at. A model reads them all. */
function textsOf(value: Json, path = '', texts = new Map<string, string>()): Map<string, string> {
  if (typeof value === 'string' && !texts.has(value)) texts.set(value, path);
  if (typeof value !== 'object' || value === null) return texts;
  for (const [key, item] of Object.entries(value)) {
    const at = pointerTo(path, key);
    if (isObject(value)) textsOf(key, at, texts);
    textsOf(item, at, texts);
  }
  return texts;
}

/** Returns a filter that drops as many of each item as `known` holds. */
function beyond(known: string[]): (item: string) => boolean {
  const counts = new Map<string, number>();
  for (const item of known) counts.set(item, (counts.get(item) ?? 0) + 1);
  return (item) => {
    const left = counts.get(item) ?? 0;
    counts.set(item, left - 1);
    return left <= 0;
  };
}

/** Hidden characters and orders that a tool's text has gained. What was there before, even if it moved, is no news. */
export function poisonGained(before: Json, after: Json): Change[] {
  const [old, now] = [textsOf(before), textsOf(after)];
  const suspects = [...now]
    .filter(([text]) => !old.has(text))
    .map(([text, path]) => ({ path, hidden: hiddenCharacters(text), orders: ordersIn(text) }))
    .filter(({ hidden, orders }) => hidden.length + orders.length > 0);
  if (suspects.length === 0) return [];

  const replaced = [...old.keys()].filter((text) => !now.has(text));
  const isNewCharacter = beyond(replaced.flatMap(hiddenCharacters));
  const isNewOrder = beyond(replaced.flatMap(ordersIn).map(({ words }) => words));
  const changes: Change[] = [];
  for (const { path, hidden, orders } of suspects) {
    if (changes.length >= MAX_FINDINGS) break;
    const where = printable(path.slice(1).replaceAll('/properties/', '/').replaceAll('/', '.'));
    const characters = [...new Set(hidden.filter(isNewCharacter))].map(codePointName);
    if (characters.length > 0) {
      changes.push(
        change('hidden-characters', path, `${where} gained invisible characters: ${listOf(characters, 'and')}`),
      );
    }
    const order = orders.find(({ words }) => isNewOrder(words));
    if (order)
      changes.push(
        change('model-instructions', path, `${where} tells the model ${order.purpose}: ${quote(order.words)}`),
      );
  }
  return changes;
}
