import { ERROR_STATUS, type ServiceError } from '../service/errors.ts';

export const JSON_HEADERS = {
  'content-type': 'application/json',
  'cache-control': 'no-store',
  'x-content-type-options': 'nosniff',
};

export function jsonResponse(value: unknown, status: number, headers: Record<string, string> = {}): Response {
  return new Response(JSON.stringify(value), { status, headers: { ...JSON_HEADERS, ...headers } });
}

export function errorResponse({ code, message, details }: ServiceError): Response {
  const headers: Record<string, string> = {};
  if (details.retryAfterMs !== undefined)
    headers['retry-after'] = String(Math.max(1, Math.ceil(details.retryAfterMs / 1000)));
  if (details.endsConnection) headers.connection = 'close';
  if (code === 'unauthorized') headers['www-authenticate'] = 'Bearer';
  return jsonResponse({ error: { code, message, fields: details.fields } }, ERROR_STATUS[code], headers);
}
