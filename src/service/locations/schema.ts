import * as z from 'zod';
import { LOCAL } from '../../health/monitor-settings.ts';

export const locationSecretSchema = z
  .string()
  .trim()
  .regex(/^[\x21-\x7e]{16,512}$/, 'must be 16 to 512 characters without spaces, such as openssl rand -hex 32 prints');

function isBaseUrl(text: string): boolean {
  const url = URL.parse(text);
  return url !== null && /^https?:$/.test(url.protocol) && !url.username && !url.password && !url.search && !url.hash;
}

export const locationSchema = z.strictObject({
  name: z
    .string()
    .trim()
    .regex(/^[\w.-]{1,40}$/, 'must be up to 40 letters, digits, dots, - and _')
    .refine((name) => name.toLowerCase() !== LOCAL, `${LOCAL} is the service itself; choose another name`),
  url: z
    .string()
    .trim()
    .refine(isBaseUrl, 'must be an http or https URL without credentials or a query')
    .describe('Where the location listens: https, or http on loopback or inside --allow-private'),
  secret: locationSecretSchema.describe("The location's LOOKOUT_LOCATION_SECRET"),
});

export type Location = z.infer<typeof locationSchema>;
