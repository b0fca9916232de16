import type { Context, MiddlewareHandler } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { isObject, type Json } from '../base/json.ts';
import { invalidFields, ServiceError } from '../service/errors.ts';

const MAX_BYTES = 2 ** 20;
const TOO_LARGE = 'The request body is larger than 1 MiB.';

// A body that was opened and left unread stalls its connection, and would take the caller's next request with it.
const limitStream = bodyLimit({
  maxSize: MAX_BYTES,
  onError() {
    throw new ServiceError('too_large', TOO_LARGE, { endsConnection: true });
  },
});

/** A body of a stated length is judged unopened, so that the host can discard it after any refusal. */
export const limitBody: MiddlewareHandler = (c, next) => {
  const length = c.req.header('content-length');
  if (length === undefined || c.req.header('transfer-encoding')) return limitStream(c, next);
  if (Number(length) > MAX_BYTES) throw new ServiceError('too_large', TOO_LARGE);
  return next();
};

export async function readJson(c: Context): Promise<Json> {
  const text = (await c.req.text()).trim();
  try {
    return text ? JSON.parse(text) : {};
  } catch {
    throw invalidFields({ body: 'is not valid JSON' });
  }
}

/** Many clients send null for a field that they have no value for. In a `PATCH` it asks for the default, and stays. */
export async function readFields(c: Context): Promise<Json> {
  const body = await readJson(c);
  if (c.req.method === 'PATCH' || !isObject(body)) return body;
  return Object.fromEntries(Object.entries(body).filter(([, value]) => value !== null));
}
