import * as z from 'zod';
import { InputError } from '../base/errors.ts';
import { parseOrUndefined } from '../base/json.ts';
import { isoTime } from '../base/time.ts';
import { NetError } from '../net/errors.ts';
import { fetchText, type TextReply } from '../net/fetch-text.ts';
import { localGuard } from '../net/guard.ts';
import type { Network } from '../net/network.ts';
import { retryAfterMs } from '../net/retry-after.ts';
import { type RegistryEntry, readEntry } from './entry.ts';

const PAGE_SIZE = 100;
const TIMEOUT_MS = 60_000;
const MAX_PAGE_BYTES = 16 * 2 ** 20;

/** The registry could not be read. The message is our own text, never the registry's. */
export class RegistryError extends Error {
  constructor(
    message: string,
    readonly status: number | null = null,
    readonly retryAfterMs: number | null = null,
  ) {
    super(message);
  }

  /** Whether the same request may work later. */
  get isTransient(): boolean {
    return this.status === null || this.status === 429 || this.status >= 500;
  }
}

interface RegistryPage {
  entries: RegistryEntry[];
  nextCursor: string | null;
  /** From the `Date` header if there is one, and otherwise from our clock. */
  servedAt: number;
}

const pageSchema = z.object({
  // A Go server writes an empty list as null.
  servers: z.array(z.unknown()).nullable(),
  metadata: z.object({ nextCursor: z.string().nullish() }).nullish(),
});

function parseJson({ text, status }: TextReply): unknown {
  const value = parseOrUndefined(text);
  if (value === undefined) throw new RegistryError('The reply is not JSON.', status);
  return value;
}

/** Reads the MCP Registry, or another that has its API. The operator chose the URL, so it may be a private one. */
export class RegistryClient {
  /** The list of servers. */
  readonly url: string;

  constructor(
    registry: URL,
    private readonly context: { network: Network; now: () => number; userAgent: string },
  ) {
    if (registry.search) throw new InputError("The registry's URL must have no query string.");
    this.url = `${registry.origin}${registry.pathname.replace(/(\/v0(\.1)?(\/servers)?)?\/*$/, '')}/v0.1/servers`;
  }

  /** Without `since`, the latest version of every server. With it, each version that changed, deleted ones too. */
  async page(since: number | null, cursor: string | null): Promise<RegistryPage> {
    const query = new URLSearchParams({
      limit: String(PAGE_SIZE),
      ...(since === null ? { version: 'latest' } : { updated_since: isoTime(since) }),
      ...(cursor !== null && { cursor }),
    });
    const reply = await this.get(`?${query}`, [200]);
    const { data } = pageSchema.safeParse(parseJson(reply));
    const rows = data?.servers ?? [];
    const entries = rows.flatMap((row) => readEntry(row) ?? []);
    // Taking an unknown format for an empty registry would delist everything.
    if (!data || (rows.length > 0 && entries.length === 0))
      throw new RegistryError('The reply is not a list of servers.', reply.status);
    return {
      entries,
      nextCursor: data.metadata?.nextCursor || null,
      servedAt: Date.parse(reply.headers.date ?? '') || this.context.now(),
    };
  }

  /** Null if the server has no version left. */
  async latest(name: string): Promise<RegistryEntry | null> {
    const reply = await this.get(`/${encodeURIComponent(name)}/versions/latest`, [200, 404]);
    return reply.status === 404 ? null : readEntry(parseJson(reply));
  }

  private async get(rest: string, expected: number[]): Promise<TextReply> {
    const { network, now, userAgent } = this.context;
    const url = new URL(this.url + rest);
    const reply = await fetchText(
      { url, headers: { accept: 'application/json', 'user-agent': userAgent }, followRedirects: true },
      { network, guard: localGuard(url), timeoutMs: TIMEOUT_MS, maxBytes: MAX_PAGE_BYTES },
    ).catch((error) => {
      throw error instanceof NetError ? new RegistryError(error.message) : error;
    });
    if (expected.includes(reply.status)) return reply;
    const { status, headers } = reply;
    throw new RegistryError(`It answered HTTP ${status}.`, status, retryAfterMs(headers['retry-after'], now()));
  }
}
