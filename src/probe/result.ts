import * as z from 'zod';
import { driftSchema } from '../drift/model/drift.ts';
import type { Prompt, Resource, ResourceTemplate, Snapshot } from '../drift/snapshot.ts';
import { ERROR_CODES, OPTIONAL_PARTS, STATUSES, TRANSPORTS } from './vocabulary.ts';

// The probe imports only types from here, so that a CLI check never loads zod.

const findingSchema = z.object({
  id: z.string(),
  severity: z.enum(['info', 'warning', 'error']),
  message: z.string(),
  fix: z.string(),
});

const authSchema = z.object({
  method: z.enum(['oauth', 'token']),
  issuer: z.string().nullable(),
  registration: z.array(z.enum(['cimd', 'dcr'])).describe('The ways of getting a client id that are advertised'),
  pkce: z.boolean().nullable().describe("Whether S256 is advertised. Null if the issuer's metadata could not be read"),
  scopes: z.array(z.string()),
});

const phaseMs = z.number().nullable();

export const toolSchema = z.looseObject({ name: z.string() });

function itemsOnRequest<Item>(key: string): z.ZodOptional<z.ZodType<Item[]>> {
  const items: z.ZodType = z.array(z.looseObject({ [key]: z.string() }));
  return (items as z.ZodType<Item[]>).optional().describe('On request');
}

const callResultSchema = z.object({
  name: z.string(),
  ok: z.boolean(),
  latencyMs: z.number().nullable().describe('Null when nothing was sent'),
  message: z.string().nullable().describe('Why it failed. It may quote the server, so it is for the owner alone'),
});

export const checkResultSchema = z.object({
  endpoint: z.string().describe('The URL given, without its query string'),
  checkedAt: z.string(),
  status: z.enum(STATUSES),
  transport: z.enum(TRANSPORTS).nullable(),
  latencyMs: z.number(),
  timings: z
    .object({ dnsMs: phaseMs, connectMs: phaseMs, tlsMs: phaseMs, handshakeMs: phaseMs, listMs: phaseMs })
    .describe('A phase that did not happen, or cannot be timed, is null'),
  protocolVersion: z.string().nullable(),
  server: z.object({ name: z.string(), version: z.string().nullable() }).nullable(),
  capabilities: z.record(z.string(), z.unknown()).nullable(),
  toolCount: z.number().nullable().describe('Null when no whole list was read'),
  toolsHash: z.string().nullable(),
  promptCount: z.number().nullable(),
  resourceCount: z.number().nullable(),
  resourceTemplateCount: z.number().nullable(),
  snapshotHash: z.string().nullable().describe('Of the tools, prompts, resources, instructions and capabilities'),
  unreadable: z.array(z.enum(OPTIONAL_PARTS)).optional().describe('The parts that could not be read, if any'),
  countedOnly: z
    .array(z.enum(OPTIONAL_PARTS))
    .optional()
    .describe('`resources`, if that list is paged or longer than 100, and so is not compared'),
  tools: z.array(toolSchema).optional().describe('On request'),
  instructions: z.string().nullable().optional().describe('On request'),
  prompts: itemsOnRequest<Prompt>('name'),
  resources: itemsOnRequest<Resource>('uri'),
  resourceTemplates: itemsOnRequest<ResourceTemplate>('uriTemplate'),
  calls: z.array(callResultSchema).optional().describe('The outcome of each call that the owner wrote down'),
  auth: authSchema.nullable(),
  tls: z.object({ issuer: z.string(), expiresAt: z.string() }).nullable(),
  findings: z.array(findingSchema),
  drift: driftSchema.nullable().describe('Null with nothing to compare with'),
  firstSeen: z.boolean(),
  error: z
    .object({
      code: z.enum(ERROR_CODES),
      message: z.string(),
      detail: z.string().optional().describe("The server's own words, for its owner alone"),
    })
    .nullable(),
});

export type Finding = z.infer<typeof findingSchema>;
export type CallResult = z.infer<typeof callResultSchema>;
export type Auth = z.infer<typeof authSchema>;
/** What a result holds only on request. */
export type ResultParts = Partial<
  Pick<Snapshot, 'tools' | 'instructions' | 'prompts' | 'resources' | 'resourceTemplates'>
>;
export type CheckResult = Omit<z.infer<typeof checkResultSchema>, keyof ResultParts> & ResultParts;
export type CheckError = NonNullable<CheckResult['error']>;
