import { isObject, type Json, type JsonObject, pointerTo } from '../base/json.ts';
import { codePointName, listOf, printable, quote } from '../base/quote.ts';
import type { Change } from './drift.ts';
import { hiddenCharacters } from './hidden-text.ts';
import { ordersIn } from './orders.ts';
import { change } from './rules.ts';

const MAX_FINDINGS = 20;

/** Where a text is: the last step of the way to it, and what came before. Few are ever spelled out as a path. */
type Place = { step: string; parent: Place } | undefined;

const pathOf = (place: Place): string => (place ? pointerTo(pathOf(place.parent), place.step) : '');

/** Every string and key in a value, each with the first place that it is at. A model reads them all. */
function textsOf(value: Json, place?: Place, texts = new Map<string, Place>()): Map<string, Place> {
  if (typeof value === 'string' && !texts.has(value)) texts.set(value, place);
  if (typeof value !== 'object' || value === null) return texts;
  for (const step of Object.keys(value)) {
    const below = { step, parent: place };
    if (isObject(value)) textsOf(step, below, texts);
    textsOf((value as JsonObject)[step] as Json, below, texts);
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
    .map(([text, place]) => ({ place, hidden: hiddenCharacters(text), orders: ordersIn(text) }))
    .filter(({ hidden, orders }) => hidden.length + orders.length > 0);
  if (suspects.length === 0) return [];

  const replaced = [...old.keys()].filter((text) => !now.has(text));
  const isNewCharacter = beyond(replaced.flatMap(hiddenCharacters));
  const isNewOrder = beyond(replaced.flatMap(ordersIn).map(({ words }) => words));
  const changes: Change[] = [];
  for (const { place, hidden, orders } of suspects) {
    if (changes.length >= MAX_FINDINGS) break;
    const path = pathOf(place);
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
