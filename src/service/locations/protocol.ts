import * as z from 'zod';
import { isObject, type JsonObject } from '../../base/json.ts';
import { DAY_MS } from '../../base/time.ts';
import { isEntryOf, type ListPart } from '../../drift/parts.ts';
import type { Prompt, Resource, ResourceTemplate } from '../../drift/snapshot.ts';
import type { Tool } from '../../drift/tool-list.ts';
import { callsSchema } from '../../probe/calls/schema.ts';
import { MAX_CALLS, MAX_PAGES, MAX_TOOLS } from '../../probe/limits.ts';
import type { ProbeMemory } from '../../probe/memory.ts';
import type { Evidence } from '../../probe/observation.ts';
import { openingOutcomeSchema, openingSchema } from '../../probe/openings/opening.ts';
import { checkResultSchema } from '../../probe/result.ts';
import { OPTIONAL_LISTS, REVISIONS, TRANSPORTS } from '../../probe/vocabulary.ts';

// The request that the service sends to a location, and the response. Each side validates what it receives.

export const LOCATION_PATH = '/location/v1/check';

const hash = z.string().regex(/^[\da-f]{64}$/);
const era = z.enum(['stateless', 'handshake']);
const count = z.int().min(0).max(MAX_TOOLS);
const pages = z.array(z.int().min(0)).max(MAX_PAGES);
const jsonObject = z.custom<JsonObject>(isObject);
const { findings, server } = checkResultSchema.shape;

const cachedPages = z
  .array(z.object({ digest: z.string(), next: z.string().nullable(), count: z.int().min(0) }))
  .max(MAX_PAGES);

const listMemo = z.object({
  key: z.string(),
  pages: cachedPages,
  hash,
  findings,
  missing: z.array(z.string()),
  server,
});

const snapshotMemo = z.object({
  key: z.string(),
  hash,
  findings,
  pages: z.partialRecord(z.enum(OPTIONAL_LISTS), cachedPages),
});

const memory: z.ZodType<ProbeMemory> = z.object({
  negotiatedAt: z.number(),
  transport: z.enum(TRANSPORTS),
  eras: z.array(era).min(1).max(2),
  turn: era,
  offer: z.object({ revision: z.string(), withHeader: z.boolean() }).nullable(),
  findings,
  lists: z.object({ stateless: listMemo.optional(), handshake: listMemo.optional() }),
  snapshots: z.partialRecord(era, snapshotMemo).optional(),
});

export const locationRequestSchema = z.object({
  target: z.object({
    url: z.string(),
    headers: z.record(z.string(), z.string()).optional(),
    timeoutMs: z.number().positive().max(60_000),
    protocolVersion: z.enum(REVISIONS).optional(),
    strictProtocolVersion: z.boolean().optional(),
    expectedTools: z.array(z.string()).readonly().optional(),
    requireTools: z.boolean().optional(),
    hadTools: z.boolean().optional(),
    ignoreFindings: z.array(z.string()).readonly().optional(),
    verifyTls: z.boolean().optional(),
    tls: z.object({ ca: z.string(), cert: z.string(), key: z.string() }).partial().nullish(),
    followRedirects: z.boolean().optional(),
    thorough: z.boolean().optional(),
    openings: z.record(z.string(), openingSchema).optional(),
    offerCapabilities: z.boolean().optional(),
    calls: callsSchema.readonly().optional(),
    alternateEras: z.boolean().optional(),
    memory: memory.nullish(),
  }),
  /** Whether the monitor's tenant may reach the ranges that the location's operator opened. */
  trusted: z.boolean(),
  /** The hash of a snapshot that the service already has, so the location need not send it. */
  knownHash: hash.nullable(),
  /** Whether the service will read the handshake's list of a server that speaks both eras. */
  withOlderList: z.boolean(),
});

const outcome = z.enum(['works', 'unsupported', 'server-error', 'silent', 'invalid']).nullable();
const oauthDocument = z.object({ url: z.string(), body: jsonObject });

const evidence: z.ZodType<Evidence> = z.object({
  eras: z.object({ stateless: outcome, handshake: outcome }),
  discover: outcome,
  handshake: z.object({ offered: z.string(), answered: z.string() }).nullable(),
  openings: z.record(z.string(), openingOutcomeSchema).optional(),
  greeting: jsonObject.nullable(),
  unknownRevision: z.boolean().optional(),
  eventStreamGated: z.boolean(),
  notificationStatus: z.number().nullable(),
  instructions: z.string().nullable(),
  pages,
  redirects: z.array(z.object({ status: z.number(), from: z.string(), to: z.string() })),
  addresses: z.array(z.string()),
  oauth: z
    .object({
      challenge: z.string().nullable(),
      resource: oauthDocument.extend({ source: z.enum(['challenge', 'path', 'root']) }).nullable(),
      expectedIssuer: z.string().nullable(),
      server: oauthDocument.nullable(),
      serverHtmlFirst: z.boolean(),
      serverErrorFirst: z.boolean(),
      slowestMs: z.number(),
    })
    .nullable(),
});

const list = z.object({ hash, count });
const entries = <Entry>(part: ListPart): z.ZodType<Entry[]> =>
  z.array(z.custom<Entry>((value) => isEntryOf(part, value))).max(MAX_TOOLS);

const snapshot = z.object({
  tools: entries<Tool>('tools'),
  instructions: z.string().nullable().optional(),
  capabilities: jsonObject.optional(),
  prompts: entries<Prompt>('prompts').optional(),
  resources: entries<Resource>('resources').optional(),
  resourceTemplates: entries<ResourceTemplate>('resourceTemplates').optional(),
});

const result = checkResultSchema
  .omit({
    endpoint: true,
    checkedAt: true,
    tools: true,
    instructions: true,
    prompts: true,
    resources: true,
    resourceTemplates: true,
    drift: true,
    firstSeen: true,
  })
  .extend({
    latencyMs: z.int().min(0).max(DAY_MS),
    protocolVersion: z.string().max(1000).nullable(),
    toolCount: count.nullable(),
    toolsHash: hash.nullable(),
    snapshotHash: hash.nullable(),
    calls: checkResultSchema.shape.calls.refine(
      (calls = []) => calls.length <= MAX_CALLS && JSON.stringify(calls).length < 100_000,
    ),
    tls: z.object({ issuer: z.string().max(1000), expiresAt: z.iso.datetime() }).nullable(),
  })
  .refine(({ status, error }) => (status === 'up') === (error === null) && JSON.stringify(error).length < 10_000);

/** An observation, without the URL and the time, which the service fills in. */
export const locationResponseSchema = z
  .object({
    result,
    list: list.nullable(),
    /** `omitted`: one was read, but the service has it already or has no use for it. */
    snapshot: z.union([snapshot, z.literal('omitted')]).nullable(),
    olderEra: z.boolean(),
    olderList: list.extend({ pages, findings, tools: entries<Tool>('tools').nullable() }).nullable(),
    evidence,
    retryAfterMs: z.number().min(0).nullable(),
    memory: memory.nullable(),
    offline: z.boolean(),
  })
  .refine((answer) => !answer.list || answer.list.hash === answer.result.toolsHash)
  .refine((answer) => (answer.snapshot ? answer.result.snapshotHash !== null : answer.list === null));

export type LocationRequest = z.infer<typeof locationRequestSchema>;
export type LocationResponse = z.infer<typeof locationResponseSchema>;
