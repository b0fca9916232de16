import type { Service } from '../../../service/context.ts';
import { shared } from '../../../service/status-pages/shared.ts';

interface StoredResponse {
  body: Uint8Array<ArrayBuffer>;
  headers: Record<string, string> & { etag: string };
}

async function toStored({ sha256 }: Service, response: Response): Promise<StoredResponse> {
  const text = await response.text();
  const etag = `"${sha256(text).slice(0, 32)}"`;
  return { body: new TextEncoder().encode(text), headers: { ...Object.fromEntries(response.headers), etag } };
}

/**
 * One response for all who ask for this key within a few seconds, so `respond` must not depend on who is asking. Caches
 * may keep it for the rest of those seconds and no longer.
 */
export async function sharedResponse(
  service: Service,
  request: Request,
  key: string,
  respond: () => Promise<Response>,
): Promise<Response> {
  const { value, freshForMs } = await shared(service, key, async () => toStored(service, await respond()));
  const headers = {
    ...value.headers,
    'cache-control': `public, max-age=${Math.ceil(freshForMs / 1000)}, must-revalidate`,
  };
  const isUnchanged = request.headers.get('if-none-match')?.includes(headers.etag);
  return isUnchanged ? new Response(null, { status: 304, headers }) : new Response(value.body, { headers });
}
