import type { Json } from './json.ts';
import { truncate } from './text.ts';

const UNPRINTABLE = /[\p{C}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;

export function codePointName(char: string): string {
  return `U+${(char.codePointAt(0) as number).toString(16).toUpperCase().padStart(4, '0')}`;
}

/** Remote text made fit for a message: short, on one line, and with nothing hidden. */
export function printable(text: string, maxLength = 80): string {
  return truncate(text, maxLength).replace(UNPRINTABLE, (char) => `<${codePointName(char)}>`);
}

export function quote(value: Json): string {
  return printable(JSON.stringify(value));
}

/** "a, b or c", cut short after a few. */
export function listOf(items: readonly string[], conjunction: 'and' | 'or'): string {
  const shown = items.length > 6 ? [...items.slice(0, 5), `${items.length - 5} more`] : items;
  return shown.length > 1 ? `${shown.slice(0, -1).join(', ')} ${conjunction} ${shown.at(-1)}` : shown.join('');
}
