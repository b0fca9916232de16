import { InputError } from '../base/errors.ts';
import type { HeaderMap } from '../net/network.ts';

const MAX_URL_LENGTH = 2048;
/** White space, and the zero-width characters that come along when a URL is copied from a page. */
const INVISIBLE_AT_ENDS = /^[\s\p{Cf}]+|(?<![\s\p{Cf}])[\s\p{Cf}]+$/gu;

/** The URL as it may be shown: no credentials, query string or fragment. */
export const displayUrl = (url: URL): string => url.origin + url.pathname;

/** Reads a URL as a person typed it; without a scheme it is https. Errors never repeat it, as it may hold a token. */
export function parseEndpoint(text: string): URL {
  const typed = text.replace(INVISIBLE_AT_ENDS, '');
  if (typed === '') throw new InputError('The URL is empty.');
  if (typed.length > MAX_URL_LENGTH) throw new InputError(`The URL is longer than ${MAX_URL_LENGTH} characters.`);
  const placeholder = /\$?\{[\w.:-]{1,64}\}/.exec(typed);
  if (placeholder) throw new InputError(`The URL still holds the placeholder ${placeholder[0]} (url-has-placeholder).`);
  // "localhost:3000" has a port, not a scheme.
  const hasScheme = /^[a-z][a-z\d+.-]*:(?!\d+(?:[/?#]|$))/i.test(typed);
  const url = /^[./\\]|\s/.test(typed) ? null : URL.parse((hasScheme ? typed : `https://${typed}`).replace(/#.*/, ''));
  // If stray text precedes `https://`, the URL parser would take that text and the scheme for the host.
  if (!url || (!hasScheme && /^[^/?#]*:\/\//.test(typed))) throw new InputError('This is not a valid URL.');
  if (url.protocol !== 'https:' && url.protocol !== 'http:') throw new InputError('The URL must be http or https.');
  const isBareWord = !hasScheme && /^(?!localhost\b)[\w-]+(?:[/?#]|$)/i.test(typed);
  if (isBareWord) throw new InputError('This is not a valid URL. Give one such as https://mcp.example.com/mcp.');
  if (url.username || url.password) throw new InputError('The URL holds credentials; send them in a header instead.');
  return url;
}

/** Headers that frame the request, or that the protocol sets anew for each one. */
const RESERVED_HEADERS = new Set([
  'accept',
  'accept-encoding',
  'connection',
  'content-length',
  'content-type',
  'expect',
  'host',
  'keep-alive',
  'mcp-method',
  'mcp-protocol-version',
  'mcp-session-id',
  'te',
  'trailer',
  'transfer-encoding',
  'upgrade',
]);

export const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;

/** Validates a user's headers and lowercases their names. Those that we must set ourselves are left out. */
export function parseHeaders(headers: Readonly<Record<string, string>> = {}): HeaderMap {
  const parsed: HeaderMap = {};
  for (const [name, value] of Object.entries(headers)) {
    if (!HEADER_NAME.test(name))
      throw new InputError('A header name holds a space or another character that HTTP forbids.');
    if (typeof value !== 'string' || /[^\t\x20-\x7e\xa0-\xff]/.test(value.trim())) {
      throw new InputError(`The header ${name} holds a line break or another character that HTTP forbids.`);
    }
    if (!RESERVED_HEADERS.has(name.toLowerCase())) parsed[name.toLowerCase()] = value.trim();
  }
  return parsed;
}
