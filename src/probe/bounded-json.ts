import { limitExceeded } from '../net/errors.ts';
import { MAX_DEPTH, MAX_VALUES } from './limits.ts';

/** A tool stands inside a message, its result and the list. */
const TOOL_DEPTH = 3;
/** A message with less than this around its list is little more than that list. */
const ENVELOPE_LENGTH = 4096;

interface Span {
  start: number;
  length: number;
}

function endOfString(text: string, opening: number): number {
  for (let at = text.indexOf('"', opening + 1); at !== -1; at = text.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (text[at - backslashes - 1] === '\\') backslashes++;
    if (backslashes % 2 === 0) return at;
  }
  return text.length;
}

/** Parses the JSON of one check, refusing too deep or too many values before any is built. */
export class BoundedJson {
  /** The length of the longest object or array that has stood where a tool does. */
  longestTool = 0;
  private values = 0;
  private lastList: { text: string; value: unknown } | null = null;

  /** Undefined for text that is not JSON. */
  parse(text: string): unknown {
    if (!/^\s*[[{]/.test(text)) return undefined;
    const list = this.measure(text);
    const isLongList = list.length > ENVELOPE_LENGTH && text.length - list.length < ENVELOPE_LENGTH;
    try {
      return isLongList ? this.parseAround(text, list) : JSON.parse(text);
    } catch {
      return undefined;
    }
  }

  /** A thorough check gets the same list in each era's envelope, and parses it once. */
  private parseAround(text: string, { start, length }: Span): unknown {
    const listText = text.slice(start, start + length);
    if (listText !== this.lastList?.text) this.lastList = { text: listText, value: JSON.parse(listText) };
    const list = this.lastList.value;
    const standIn = Math.random();
    const envelope = `${text.slice(0, start)} ${standIn} ${text.slice(start + length)}`;
    return JSON.parse(envelope, (_, value) => (value === standIn ? list : value));
  }

  /** Gives the longest object or array that stands where a list does. */
  private measure(text: string): Span {
    let list: Span = { start: 0, length: 0 };
    const starts: number[] = [];
    for (let at = 0; at < text.length; at++) {
      const char = text[at];
      if (char === '"') at = endOfString(text, at);
      else if (char === '}' || char === ']') {
        const start = starts.pop() ?? 0;
        const length = at + 1 - start;
        if (starts.length === TOOL_DEPTH) this.longestTool = Math.max(this.longestTool, length);
        else if (starts.length === TOOL_DEPTH - 1 && length > list.length) list = { start, length };
      } else if (char === ',' || char === '{' || char === '[') {
        if (char !== ',' && starts.push(at) > MAX_DEPTH + TOOL_DEPTH)
          throw limitExceeded(`${MAX_DEPTH} levels of nesting`);
        if (++this.values > MAX_VALUES) throw limitExceeded('1,500,000 JSON values');
      }
    }
    return list;
  }
}
