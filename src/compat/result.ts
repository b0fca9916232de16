import * as z from 'zod';
import { type CheckResult, checkResultSchema } from '../probe/result.ts';
import { AUTH_ROUTES, CLIENT_IDS, EFFECTS, SETUP_FORMATS, STRENGTHS, VERDICTS } from './vocabulary.ts';

// The rules import only types from here, so that the CLI never loads zod.

const reasonSchema = z.object({
  rule: z.string(),
  effect: z.enum(EFFECTS),
  message: z.string(),
  problem: z.string().describe('The part of the message that is about the server, and not about this client'),
  consequence: z.string().describe('What the client then does. It may be empty'),
  fix: z.string(),
  tools: z.array(z.string()).describe('The first 20 tools at fault'),
  document: z.string().nullable().describe('The OAuth document at fault'),
  source: z.string(),
  date: z.string().describe('The date of the source, or when it was read'),
  strength: z.enum(STRENGTHS).describe('Only code and doc lead to the verdict fails'),
});

const clientVerdictSchema = z.object({
  id: z.enum(CLIENT_IDS),
  name: z.string(),
  version: z.string().describe('The version of the client that the rules describe'),
  verdict: z.enum(VERDICTS),
  reasons: z.array(reasonSchema).describe('The most severe first'),
  signIn: z.enum(AUTH_ROUTES).nullable().describe('Null when the server did not get as far as saying'),
  setup: z.string().describe('The command or config snippet. It never holds the query string'),
  setupFormat: z.enum(SETUP_FORMATS),
  setupHint: z.string().describe('Where the snippet goes, and what to do next'),
});

export const connectResultSchema = checkResultSchema.extend({ clients: z.array(clientVerdictSchema) });

export type Reason = z.infer<typeof reasonSchema>;
export type ClientVerdict = z.infer<typeof clientVerdictSchema>;
export type ConnectResult = CheckResult & { clients: ClientVerdict[] };
