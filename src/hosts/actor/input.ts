import * as z from 'zod';
import { InputError } from '../../base/errors.ts';
import { CLIENT_IDS } from '../../compat/vocabulary.ts';
import type { HeaderMap } from '../../net/network.ts';
import { parseEndpoint } from '../../probe/endpoint.ts';
import { requestHeadersSchema } from '../../service/endpoints/target.ts';
import { invalidFields, parseInput } from '../../service/errors.ts';

export const MAX_URLS = 10_000;
export const DEFAULT_STORE = 'mcp-lookout';
/** Apify's rule for the name of a store. */
export const STORE_NAME = /^[a-zA-Z0-9]([a-zA-Z0-9-]{0,61}[a-zA-Z0-9])?$/;

const inputSchema = z.strictObject({
  urls: z
    .array(z.string())
    .max(MAX_URLS)
    .refine((texts) => texts.some((text) => text.trim() !== ''), 'must hold a URL'),
  headers: z.record(z.string(), z.unknown()).nullish(),
  include_tools: z.boolean().nullish(),
  clients: z.array(z.enum(CLIENT_IDS)).nullish(),
  store_name: z.string().regex(STORE_NAME, 'must be up to 63 letters, digits and inner hyphens').nullish(),
});

export type Options = Omit<z.output<typeof inputSchema>, 'urls' | 'headers'>;

export interface Target {
  /** Its position in `urls`, from 0. */
  index: number;
  url: URL;
  headers: HeaderMap;
}

export interface Unusable {
  index: number;
  problem: string;
}

type Entry = Omit<Target, 'headers'> | Unusable;

/** Blank lines and repeats are left out, so that nothing is charged twice. */
function readUrls(texts: readonly string[]): Entry[] {
  const seen = new Set<string>();
  return texts.flatMap((text, index): Entry[] => {
    if (text.trim() === '') return [];
    try {
      const url = parseEndpoint(text);
      if (seen.has(url.href)) return [];
      seen.add(url.href);
      return [{ index, url }];
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      return [{ index, problem: error.message }];
    }
  });
}

const readHeaders = (headers: unknown): HeaderMap =>
  parseInput(z.object({ headers: requestHeadersSchema }), { headers }).headers;

/** A header may be a credential, so it goes to the origin that is its key, or else to the only origin. */
function headersByOrigin(given: Record<string, unknown>, origins: ReadonlySet<string>): Map<string, HeaderMap> {
  const entries = Object.entries(given);
  if (entries.every(([, value]) => typeof value === 'object')) {
    return new Map(
      entries.map(([key, headers]) => {
        const url = URL.parse(key);
        if (!url || url.href !== `${url.origin}/` || !origins.has(url.origin))
          throw invalidFields({ headers: 'each key must be the origin of one of the URLs, without a path' });
        return [url.origin, readHeaders(headers)];
      }),
    );
  }
  if (origins.size > 1) {
    const example = '{ "https://mcp.example.com": { "Authorization": "…" } }';
    throw invalidFields({ headers: `would go to several origins. File them by origin: ${example}` });
  }
  return new Map([...origins].map((origin) => [origin, readHeaders(given)]));
}

/** Throws `ServiceError` for input that cannot be used as a whole. A bad URL does not stop the others. */
export function readInput(input: unknown): { entries: (Target | Unusable)[]; options: Options } {
  const { urls, headers, ...options } = parseInput(inputSchema, input ?? {});
  const entries = readUrls(urls);
  const origins = new Set(entries.flatMap((entry) => ('url' in entry ? entry.url.origin : [])));
  const byOrigin = headersByOrigin(headers ?? {}, origins);
  return {
    entries: entries.map((entry) =>
      'url' in entry ? { ...entry, headers: byOrigin.get(entry.url.origin) ?? {} } : entry,
    ),
    options,
  };
}
