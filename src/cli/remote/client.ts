import { InputError } from '../../base/errors.ts';
import { parseOrUndefined } from '../../base/json.ts';
import { sleep } from '../../base/time.ts';
import { createNodeNetwork } from '../../hosts/node/network/network.ts';
import { proxyFromEnvironment } from '../../hosts/node/network/proxy.ts';
import { NetError } from '../../net/errors.ts';
import { fetchText, type TextReply } from '../../net/fetch-text.ts';
import { localGuard } from '../../net/guard.ts';
import { retryAfterMs } from '../../net/retry-after.ts';
import { parseEndpoint } from '../../probe/endpoint.ts';
import type { MonitorView } from '../../service/monitors/schemas.ts';
import type { Page } from '../../service/paging.ts';
import type { ServiceFlags } from './options.ts';

const MAX_RETRIES = 3;

/** An error response from the service. */
export class ServiceResponseError extends InputError {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

/** The HTTP API of a running service. Every failure is an `InputError`. */
export class ServiceClient {
  private readonly network = createNodeNetwork({ proxyFor: proxyFromEnvironment });
  private readonly base: URL;
  private readonly key: string;

  constructor({ service, key }: ServiceFlags) {
    this.base = parseEndpoint(service);
    this.base.pathname = this.base.pathname.replace(/\/*$/, '/');
    this.key = key?.trim() ?? '';
    if (!/^[!-~]+$/.test(this.key)) {
      throw new InputError(
        'Set LOOKOUT_KEY to a key of the service. For the monitors of its config file: mcp-lookout keys create --tenant default',
      );
    }
  }

  /** `path` has no leading slash. */
  async call<Reply>(path: string, body?: object, method = body ? 'POST' : 'GET'): Promise<Reply> {
    let reply = await this.exchange(method, path, body);
    for (let retries = 0; reply.status === 429 && retries < MAX_RETRIES; retries++) {
      const waitMs = Math.min(retryAfterMs(reply.headers['retry-after'], Date.now()) ?? 1000, 60_000);
      await sleep(waitMs);
      reply = await this.exchange(method, path, body);
    }
    const json = parseOrUndefined(reply.text) as { error?: { code: string; message?: unknown } } | null | undefined;
    if (reply.status === 200 && json) return json as Reply;
    if (typeof json?.error?.message === 'string') throw new ServiceResponseError(json.error.code, json.error.message);
    throw new InputError(`${this.base.origin} is not an mcp-lookout service: it answered HTTP ${reply.status}.`);
  }

  /** Every item of a paged route. A filter without a value is left out. */
  async *items<Item>(path: string, filter: Record<string, string | undefined>): AsyncGenerator<Item> {
    let cursor: string | null = null;
    do {
      const given = Object.entries({ ...filter, cursor, limit: '200' }).filter(([, value]) => value);
      const page: Page<Item> = await this.call(`${path}?${new URLSearchParams(given as string[][])}`);
      if (!Array.isArray(page.items)) throw new InputError(`${this.base.origin} is not an mcp-lookout service.`);
      yield* page.items;
      cursor = page.nextCursor;
    } while (cursor);
  }

  /** The one monitor with this name or id; null if there is none. */
  async monitor(nameOrId: string): Promise<MonitorView | null> {
    if (/^mon_[\da-f]+$/.test(nameOrId)) return this.call(`v1/monitors/${nameOrId}`);
    return findUniqueMonitor(nameOrId, await this.list(nameOrId.slice(0, 200)));
  }

  async requireMonitor(nameOrId: string): Promise<MonitorView> {
    const monitor = await this.monitor(nameOrId);
    if (!monitor) throw new InputError(`There is no monitor named ${nameOrId}.`);
    return monitor;
  }

  async list(search?: string): Promise<MonitorView[]> {
    const found: MonitorView[] = [];
    for await (const monitor of this.items<MonitorView>('v1/monitors', { q: search })) found.push(monitor);
    return found;
  }

  private exchange(method: string, path: string, body: object | undefined): Promise<TextReply> {
    const request = {
      url: new URL(path, this.base),
      method,
      headers: { authorization: `Bearer ${this.key}`, ...(body && { 'content-type': 'application/json' }) },
      body: body && JSON.stringify(body),
    };
    const options = { network: this.network, guard: localGuard(this.base), timeoutMs: 30_000, maxBytes: 2 ** 27 };
    return fetchText(request, options).catch((error) => {
      if (!(error instanceof NetError)) throw error;
      throw new InputError(`Cannot reach the service at ${this.base.origin}: ${error.message}`);
    });
  }
}

export function findUniqueMonitor(name: string, monitors: readonly MonitorView[]): MonitorView | null {
  const named = monitors.filter((monitor) => monitor.name === name || monitor.id === name);
  if (named.length <= 1) return named[0] ?? null;
  throw new InputError(`Several monitors are named ${name}: ${named.map(({ id }) => id).join(', ')}.`);
}
