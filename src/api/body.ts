import type { Context, MiddlewareHandler } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { isObject, type Json, withoutNulls } from '../base/json.ts';
import { invalidFields, ServiceError } from '../service/errors.ts';

const MAX_BYTES = 2 ** 20;
const TOO_LARGE = 'The request body is larger than 1 MiB.';

// A partly read body blocks its connection and the caller's next request on it, so the connection is closed.
const limitStream = bodyLimit({
  maxSize: MAX_BYTES,
  onError() {
    throw new ServiceError('too_large', TOO_LARGE, { endsConnection: true });
  },
});

/** Checks `Content-Length` without reading the body, so that the host can still discard it after an error. */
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

/**
 * Drops null fields, which many clients send for "no value". A `PATCH` keeps them: there null means "reset to the
 * default".
 */
export async function readFields(c: Context): Promise<Json> {
  const body = await readJson(c);
  if (c.req.method === 'PATCH' || !isObject(body)) return body;
  return withoutNulls(body);
}
