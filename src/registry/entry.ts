import * as z from 'zod';
import { MAX_URL_LENGTH } from './address.ts';

const OFFICIAL = 'io.modelcontextprotocol.registry/official';
const MAX_REMOTES = 20;
/** Control characters, and lone surrogates. */
const UNSTORABLE = /[\p{Cc}\p{Cs}]+/gu;

/** One version of a server. All of its text is untrusted. */
export interface RegistryEntry {
  name: string;
  version: string;
  title: string;
  description: string;
  /** The server's site, or else its repository: an http or https URL. */
  website: string | null;
  status: 'active' | 'deprecated' | 'deleted';
  isLatest: boolean;
  publishedAt: number | null;
  updatedAt: number | null;
  /** Placeholders that have a public default are filled in. */
  urls: string[];
}

const text = (max: number): z.ZodType<string> =>
  z
    .string()
    .catch('')
    .transform((value) => value.slice(0, max).replace(UNSTORABLE, ' ').trim());

const link = z
  .url({ protocol: /^https?$/ })
  .max(MAX_URL_LENGTH)
  .optional()
  .catch(undefined);

const remoteSchema = z.object({
  url: z.string(),
  variables: z
    .record(z.string(), z.object({ default: z.string().optional(), isSecret: z.boolean().optional() }))
    .catch({}),
});

// Only the name is required: one odd field must not cost an entry its listing. A private registry may have no `_meta`.
const officialSchema = z.object({
  // A status that is new to us is not known to be live.
  status: z
    .string()
    .toLowerCase()
    .catch('active')
    .pipe(z.enum(['active', 'deprecated', 'deleted']).catch('deleted')),
  isLatest: z.boolean().catch(true),
  publishedAt: z.string().catch(''),
  updatedAt: z.string().catch(''),
});

const rowSchema = z.object({
  server: z.object({
    name: text(200).refine(Boolean),
    version: text(255),
    title: text(100),
    description: text(300),
    websiteUrl: link,
    repository: z.object({ url: link }).catch({ url: undefined }),
    remotes: z.array(remoteSchema.nullable().catch(null)).catch([]),
  }),
  _meta: z.object({ [OFFICIAL]: officialSchema }).catch({ [OFFICIAL]: officialSchema.parse({}) }),
});

function fillPlaceholders({ url, variables }: z.output<typeof remoteSchema>): string {
  // Without a limit, a long default that is used many times would make a huge URL.
  let remaining = MAX_URL_LENGTH;
  return url.replace(/\{([^{}]+)\}/g, (placeholder, name: string) => {
    const variable = Object.hasOwn(variables, name) ? variables[name] : undefined;
    const value = (!variable?.isSecret && variable?.default) || placeholder;
    remaining -= value.length;
    return remaining < 0 ? placeholder : value;
  });
}

/** Null for a row without a name. */
export function readEntry(row: unknown): RegistryEntry | null {
  const { data } = rowSchema.safeParse(row);
  if (!data) return null;
  const { name, version, title, description, websiteUrl, repository, remotes } = data.server;
  const { status, isLatest, publishedAt, updatedAt } = data._meta[OFFICIAL];
  return {
    name,
    version,
    title,
    description,
    website: websiteUrl ?? repository.url ?? null,
    status,
    isLatest,
    publishedAt: Date.parse(publishedAt) || null,
    updatedAt: Date.parse(updatedAt) || null,
    urls: remotes.slice(0, MAX_REMOTES).flatMap((remote) => (remote ? [fillPlaceholders(remote)] : [])),
  };
}
