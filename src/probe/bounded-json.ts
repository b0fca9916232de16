import { limitExceeded } from '../net/errors.ts';
import { MAX_DEPTH, MAX_VALUES } from './limits.ts';

/** A tool is nested three levels deep: in the message, its result and the `tools` array. */
const TOOL_DEPTH = 3;

function endOfString(text: string, opening: number): number {
  for (let at = text.indexOf('"', opening + 1); at !== -1; at = text.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (text[at - backslashes - 1] === '\\') backslashes++;
    if (backslashes % 2 === 0) return at;
  }
  return text.length;
}

/** Parses the JSON of one check. The depth and the number of values are checked against their limits before parsing. */
export class BoundedJson {
  /** The text length of the largest object or array seen so far at the depth of a tool. */
  largestToolLength = 0;
  private values = 0;

  /** Undefined for text that is not JSON. */
  parse(text: string): unknown {
    if (!/^\s*[[{]/.test(text)) return undefined;
    this.measure(text);
    try {
      return JSON.parse(text);
    } catch {
      return undefined;
    }
  }

  private measure(text: string): void {
    const starts: number[] = [];
    for (let at = 0; at < text.length; at++) {
      const char = text[at];
      if (char === '"') at = endOfString(text, at);
      else if (char === '}' || char === ']') {
        const start = starts.pop() ?? 0;
        if (starts.length === TOOL_DEPTH) this.largestToolLength = Math.max(this.largestToolLength, at + 1 - start);
      } else if (char === ',' || char === '{' || char === '[') {
        if (char !== ',' && starts.push(at) > MAX_DEPTH + TOOL_DEPTH)
          throw limitExceeded(`${MAX_DEPTH} levels of nesting`);
        if (++this.values > MAX_VALUES) throw limitExceeded('1,500,000 JSON values');
      }
    }
  }
}
