import { hostName } from '../net/address.ts';

export const MAX_URL_LENGTH = 2048;

const PLACEHOLDERS = [
  // The registry's own notation, and `<name>`.
  /[{}<>]|%7b[\w.-]+%7d|%3c[\w.-]+%3e/i,
  // `[NAME]`, but not the index in `?filter[kind]=a`.
  /\[[\w -]+\](?![=[])/,
  /\/:[a-z_]\w*([/?]|$)/i,
  /[=/]\$[A-Z][A-Z\d_]+\b/,
  /[=/]your[_-]([a-z]+[_-]){0,3}(key|token|id|secret)([_-]here)?([/?&]|$)/i,
];

interface ListedAddress {
  /** Normalized, so that two spellings of a URL are one endpoint. */
  url: string;
  /** Without a query string or credentials. */
  shown: string;
  host: string;
  /** `template`: it holds a placeholder. `unusable`: it is no http or https URL, or it holds credentials. */
  kind: 'url' | 'template' | 'unusable';
}

export function readAddress(listed: string): ListedAddress {
  const text = listed.trim().replace(/#.*/s, '');
  const url = URL.parse(text);
  const host = url ? hostName(url) : '';
  const isTemplate = PLACEHOLDERS.some((pattern) => pattern.test(text));
  const isUsable = url && /^https?:$/.test(url.protocol) && !url.username && !url.password;
  if (isUsable && !isTemplate && url.href.length <= MAX_URL_LENGTH)
    return { url: url.href, shown: url.origin + url.pathname, host, kind: 'url' };
  const shown = text
    .replace(/\?.*/s, '')
    .slice(0, MAX_URL_LENGTH)
    .replace(/\/\/[^/]*@/, '//');
  // Never fetched, so its query string need not be kept. The `#` keeps it distinct from a real URL equal to `shown`.
  return { url: `${shown}#`, shown, host: host.slice(0, 255), kind: isTemplate ? 'template' : 'unusable' };
}
