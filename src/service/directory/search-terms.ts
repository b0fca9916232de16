import { readAddress } from '../../registry/address.ts';

/** Each takes two parameters of a query, of which D1 allows 100. */
const MAX_TERMS = 40;

/** A phrase in straight or curly quotes, or else a word. */
const TERM = /["“”]([^"“”]+)["“”]|[^\s"“”]+/g;

/** Most names start this way, so it is not searched: `github` would match them all. */
export function withoutGitHubPrefix(name: string): string {
  return name.replace(/^io\.github\./i, '');
}

/** A URL is searched as the directory shows it: without its query string, and with or without a final slash. */
function searchable(term: string): string {
  const bare = term.replace(/^['‘]+|['’,]+$/g, '') || term;
  return /^https?:\/\/./i.test(bare) ? readAddress(bare).shown.replace(/\/$/, '') : withoutGitHubPrefix(bare);
}

/** The words and phrases of a search, in lower case. */
export function termsOf(text = ''): string[] {
  const terms = Array.from(text.matchAll(TERM), ([word, phrase]) => phrase?.trim().replace(/\s+/g, ' ') ?? word);
  return [...new Set(terms.map((term) => searchable(term).toLowerCase()).filter(Boolean))].slice(0, MAX_TERMS);
}
