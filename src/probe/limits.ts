import { NetError } from '../net/errors.ts';

export const DEFAULT_TIMEOUT_MS = 15_000;
export const CLEAN_UP_MS = 2000;
export const MAX_PAGES = 200;
/** How many requests from the server a check answers. */
export const MAX_SERVER_REQUESTS = 5;
export const MAX_TOOLS = 5000;
export const MAX_TOOL_BYTES = 2 ** 20;
export const MAX_TOTAL_BYTES = 16 * 2 ** 20;
export const MAX_OAUTH_BYTES = 256 * 1024;
/** Counted from a tool, not from the message around it. */
const MAX_DEPTH = 100;
/** Parsed, 16 MiB of `{},` would take twenty times its size. Real lists of that size hold a third as many. */
const MAX_VALUES = 1_500_000;
/** Each line of an event is a string of its own until the event ends. */
export const MAX_STREAM_LINES = 500_000;

const ENVELOPE_DEPTH = 3;

export function limitExceeded(limit: string): NetError {
  return new NetError('limit_exceeded', `The reply passed the limit of ${limit}.`);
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
    let depth = 0;
    for (let at = 0; at < text.length; at++) {
      const char = text[at];
      if (char === '"') at = endOfString(text, at);
      else if (char === '}' || char === ']') depth--;
      else if (char === ',' || char === '{' || char === '[') {
        if (char !== ',' && ++depth > MAX_DEPTH + ENVELOPE_DEPTH) throw limitExceeded(`${MAX_DEPTH} levels of nesting`);
        if (++this.values > MAX_VALUES) throw limitExceeded('1,500,000 JSON values');
      }
    }
  }
}
