import type { Context } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { invalidFields, ServiceError } from '../service/errors.ts';

export const limitBody = bodyLimit({
  maxSize: 2 ** 20,
  onError() {
    throw new ServiceError('too_large', 'The request body is larger than 1 MiB.');
  },
});

export async function readJson(c: Context): Promise<unknown> {
  const text = (await c.req.text()).trim();
  try {
    return text ? JSON.parse(text) : {};
  } catch {
    throw invalidFields({ body: 'is not valid JSON' });
  }
}
