import type { Context } from 'hono';
import { authenticate } from '../service/accounts.ts';
import type { Service, Tenant } from '../service/context.ts';
import { notFound, ServiceError } from '../service/errors.ts';
import { isSameSecret } from '../service/same-secret.ts';
import type { Access } from './route.ts';

export function bearerToken(c: Context): string {
  return c.req.header('authorization')?.match(/^bearer +(.+)$/i)?.[1] ?? '';
}

/** Returns the tenant of the request's key, if it has one. Throws if the request lacks the required `access`. */
export async function authenticateRequest(
  service: Service,
  c: Context,
  access: Access,
  adminSecret?: string,
): Promise<Tenant | null> {
  const token = bearerToken(c);
  if (access === 'admin') {
    if (!adminSecret || !isSameSecret(service, token, adminSecret)) throw notFound('route');
    return null;
  }
  if (token) return authenticate(service, token);
  if (access === 'none' && !c.req.header('authorization')) return null;
  throw new ServiceError('unauthorized', 'Send a key as "Authorization: Bearer KEY".');
}
