import { codePointName } from '../base/quote.ts';
import { plural, truncate } from '../base/text.ts';
import { hiddenCharacters } from '../drift/hidden-text.ts';
import { redactedUrl } from '../probe/redaction/redact.ts';

export const NONE = '–';

const GROUPED = new Intl.NumberFormat('en');

export function formatNumber(value: number | null): string {
  return value === null ? NONE : GROUPED.format(value);
}

export function formatCount(count: number, noun: string): string {
  return plural(count, noun, formatNumber);
}

/** Such as "a, b and c". */
export function formatList(items: string[]): string {
  return new Intl.ListFormat('en-GB').format(items);
}

/** Rounded down, so that an outage never reads as 100%. */
export function formatPercent(value: number | null): string {
  if (value === null) return NONE;
  return value === 100 ? '100%' : `${(Math.floor(value * 100 + 1e-6) / 100).toFixed(2)}%`;
}

export function formatMs(ms: number | null | undefined): string {
  if (ms === null || ms === undefined) return NONE;
  return ms < 1000 ? `${Math.round(ms)} ms` : `${Number((ms / 1000).toFixed(2))} s`;
}

const UNITS = [
  ['d', 86_400],
  ['h', 3600],
  ['min', 60],
  ['s', 1],
] as const;

/** The largest units that apply, such as "2 h 5 min". */
export function formatDuration(ms: number, units = 2): string {
  const seconds = Math.max(0, Math.round(ms / 1000));
  const parts = UNITS.map(([name, size], index) => ({
    name,
    count: Math.floor((seconds % (UNITS[index - 1]?.[1] ?? Infinity)) / size),
  }));
  const first = parts.findIndex(({ count }) => count > 0);
  if (first < 0) return '0 s';
  const shown = parts.slice(first, first + units).filter(({ count }) => count > 0);
  return shown.map(({ name, count }) => `${count} ${name}`).join(' ');
}

const MONTHS = 'Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec'.split(' ');

/** A UTC day, such as "Jan 2". */
export function formatDay(at: number): string {
  const date = new Date(at);
  return `${MONTHS[date.getUTCMonth()]} ${date.getUTCDate()}`;
}

export function capitalize(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/**
 * Truncates untrusted text, and writes characters that hide or reorder text as `<U+202E>`. JSX does the escaping.
 */
export function displayText(text: string, maxLength = 4000): string {
  const short = truncate(text, maxLength, '… (cut)');
  const hidden = new Set(hiddenCharacters(short));
  if (hidden.size === 0) return short;
  return Array.from(short, (char) => (hidden.has(char) ? `<${codePointName(char)}>` : char)).join('');
}

/** A check's message, without the parts of its URLs that may be tokens. A monitor's page gets shared on screens. */
export function withoutTokens(message: string): string {
  return message.replace(/https?:\/\/\S+/g, (text) => {
    const url = URL.parse(text);
    return url ? redactedUrl(url) : text;
  });
}
