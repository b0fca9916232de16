import * as z from 'zod';
import { parseOrUndefined } from '../../base/json.ts';
import { LOCAL } from '../../health/monitor-settings.ts';
import type { MonitorSettings } from '../../health/resolve-settings.ts';
import { literalAddress } from '../../net/address.ts';
import { CONTACT_ADDRESS, OFFICIAL_REGISTRY } from '../../service/directory/crawler-identity.ts';
import { parseInput } from '../../service/errors.ts';
import { locationSchema, locationSecretSchema } from '../../service/locations/schema.ts';
import { planTableSchema } from '../../service/plan-table.ts';
import type { D1Binding } from './d1.ts';
import { LOG_LEVELS } from './logger.ts';
import { NO_ADDRESSES } from './network.ts';
import type { Queues } from './queue.ts';

/** The bindings of wrangler.jsonc, beside the variables and secrets. */
export interface Env extends Queues, Record<string, unknown> {
  DB: D1Binding;
}

export const CRON_GAP_MS = 60_000;

const httpUrl = z.url({
  protocol: /^https?$/,
  error: (issue) => (issue.input === undefined ? 'is required' : 'must be an http or https URL'),
});
const optionalUrl = httpUrl.transform((text) => new URL(text)).optional();
const binding = z.custom((value) => typeof value === 'object', 'must be bound in wrangler.jsonc');
const refused = (why: string): z.ZodType => z.never({ error: `cannot be honoured: ${why}` }).optional();

/** A variable may hold JSON, but a secret is always text. */
const fromJson = (value: unknown): unknown => (typeof value === 'string' ? (parseOrUndefined(value) ?? value) : value);

const proberSchema = z.object({
  LOOKOUT_CANARY_URL: optionalUrl,
  LOOKOUT_LOG_LEVEL: z.enum(LOG_LEVELS).default('info'),
  LOOKOUT_ALLOW_PRIVATE: refused('a Worker reaches only the public internet'),
});

const locationSettingsSchema = proberSchema.extend({ LOOKOUT_LOCATION_SECRET: locationSecretSchema });

const settingsSchema = proberSchema
  .extend({
    DB: binding,
    JOBS: binding,
    CHORES: binding,
    LOOKOUT_SECRET: z.string().trim().min(1),
    LOOKOUT_ADMIN_SECRET: z.string().trim().optional(),
    LOOKOUT_PUBLIC_URL: httpUrl.transform((text) => new URL(text).origin),
    LOOKOUT_RATE_LIMIT: z.coerce.number().int().min(0).optional(),
    LOOKOUT_PLANS: z.preprocess(fromJson, planTableSchema).default({}),
    LOOKOUT_LOCATIONS: z.preprocess(fromJson, z.array(locationSchema)).default([]),
    LOOKOUT_HEARTBEAT_URL: optionalUrl,
    LOOKOUT_CRAWL: z.coerce.string().pipe(z.stringbool()).default(false),
    LOOKOUT_CONTACT: z.string().trim().regex(CONTACT_ADDRESS, 'must be an e-mail address').optional(),
    LOOKOUT_REGISTRY: optionalUrl.default(new URL(OFFICIAL_REGISTRY)),
    LOOKOUT_CONFIG: refused('a Worker reads no file. Make monitors in the dashboard or through the API'),
    LOOKOUT_DB: refused('a Worker uses the D1 database that is bound as DB'),
    LOOKOUT_SMTP_URL: refused('a Worker sends no e-mail'),
    LOOKOUT_PROXY: refused('a Worker connects only directly'),
    LOOKOUT_HOST_CONCURRENCY: refused("a Worker's checks share no memory, so the queues' max_concurrency limits them"),
    LOOKOUT_TRUST_PROXY: refused("a Worker takes the caller's address from Cloudflare"),
  })
  .refine((settings) => !settings.LOOKOUT_CRAWL || settings.LOOKOUT_CONTACT, {
    path: ['LOOKOUT_CONTACT'],
    error: 'is required for the crawl, so that owners can ask to be left alone',
  });

export type WorkerSettings = z.output<typeof settingsSchema>;

const withoutEmpty = (env: Env): object => Object.fromEntries(Object.entries(env).filter(([, value]) => value !== ''));

/** Throws an error that names each invalid variable, and never its value. */
export function readSettings(env: Env): WorkerSettings {
  return parseInput(settingsSchema, withoutEmpty(env));
}

export function readLocationSettings(env: Env): z.output<typeof locationSettingsSchema> {
  return parseInput(locationSettingsSchema, withoutEmpty(env));
}

export const ALWAYS_VERIFIES = 'a Cloudflare Worker always verifies certificates';

export const NO_TLS_OPTIONS = 'a Cloudflare Worker can use neither a private authority nor a client certificate';

export function unsupportedOnWorker({
  interval,
  verify_tls,
  tls,
  url,
  locations,
}: MonitorSettings): Record<string, string> {
  const probesHere = locations.includes(LOCAL);
  return {
    ...(interval * 1000 < CRON_GAP_MS && { interval: 'must be at least 60 s on a Cloudflare Worker' }),
    ...(probesHere && !verify_tls && { verify_tls: `must be true: ${ALWAYS_VERIFIES}` }),
    ...(probesHere && tls && { tls: `cannot be honoured: ${NO_TLS_OPTIONS}` }),
    ...(probesHere && literalAddress(new URL(url)) && { url: NO_ADDRESSES }),
  };
}
