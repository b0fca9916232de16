import * as z from 'zod';
import type { ChannelType } from '../channel.ts';
import { httpUrl, post } from '../post.ts';

const PREFIX = 'whsec_';
const BASE64 = /^(?:[A-Za-z\d+/]{4})*(?:[A-Za-z\d+/]{4}|[A-Za-z\d+/]{3}=?|[A-Za-z\d+/]{2}(?:==)?)$/;

const encoder = new TextEncoder();
const toBase64 = (bytes: Uint8Array): string => btoa(String.fromCharCode(...bytes));
const unprefixed = (secret: string): string => (secret.startsWith(PREFIX) ? secret.slice(PREFIX.length) : secret);

const address = z.strictObject({
  url: httpUrl.describe('Gets each event as a POST of JSON'),
  secret: z
    .string()
    .trim()
    .min(1)
    .max(256)
    .refine((secret) => !secret.startsWith(PREFIX) || BASE64.test(unprefixed(secret)), `must be base64 after ${PREFIX}`)
    .optional()
    .describe(
      'Signs each request: whsec_ and a base64 key. If left out, the API makes one and a config file signs nothing',
    ),
});

export function newWebhookSecret(): string {
  return PREFIX + toBase64(crypto.getRandomValues(new Uint8Array(24)));
}

/** The `webhook-signature` of Standard Webhooks. A secret that is not base64 is the key itself. */
export async function signature(secret: string, id: string, timestamp: number, body: string): Promise<string> {
  const text = unprefixed(secret);
  const bytes = BASE64.test(text) ? Uint8Array.from(atob(text), (byte) => byte.charCodeAt(0)) : encoder.encode(text);
  const key = await crypto.subtle.importKey('raw', bytes, { name: 'HMAC', hash: 'SHA-256' }, false, ['sign']);
  const mac = await crypto.subtle.sign('HMAC', key, encoder.encode(`${id}.${timestamp}.${body}`));
  return `v1,${toBase64(new Uint8Array(mac))}`;
}

export const webhook: ChannelType<z.infer<typeof address>> = {
  address,
  groups: false,
  gapMs: 0,
  target: ({ url }) => new URL(url),
  async send({ url, secret }, [{ id, event, link, incidentLink }], context) {
    const body = JSON.stringify({ ...event, data: { ...event.data, link, incidentLink } });
    const timestamp = Math.floor(context.now() / 1000);
    const headers = {
      'webhook-id': id,
      'webhook-timestamp': String(timestamp),
      ...(secret && { 'webhook-signature': await signature(secret, id, timestamp, body) }),
    };
    // A receiver that is being deployed may answer 404 or 401 for a while, so only 410 is final.
    return post({ url, body, headers, verdict: (status) => (status === 410 ? 'gone' : 'retry') }, context);
  },
};
