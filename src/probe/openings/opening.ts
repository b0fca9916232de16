import * as z from 'zod';
import { isObject, type JsonObject } from '../../base/json.ts';
import { isTool, type Tool } from '../../drift/tool-list.ts';

// The probe imports only types from here, so that a CLI check never loads zod.

const jsonObject = z.custom<JsonObject>(isObject);

/** What a real client sends up to its first `tools/list`. */
export const openingSchema = z.object({
  /** 2026-07-28 opens with `server/discover`, and the others with `initialize`. */
  revision: z.string().max(20),
  capabilities: jsonObject,
  /** The fields of `clientInfo` besides the name and version. We fill them with our own words. */
  clientInfoFields: z.array(z.enum(['title', 'description'])).optional(),
  /** The ids of the first request and of `tools/list`. */
  ids: z.tuple([z.union([z.number(), z.string()]), z.number()]),
  listParams: jsonObject.optional(),
  /** The `Accept` of a POST, where it is not the usual one. */
  accept: z.string().optional(),
  /** Its `Accept-Encoding`, less what we cannot decode ourselves. */
  acceptEncoding: z.string(),
  /** The content codings that it can decode, whether it asks for them or not. */
  decodes: z.array(z.string()),
  /** It leaves `MCP-Protocol-Version` out of the requests after `initialize`. */
  omitsVersionHeader: z.boolean().optional(),
  /** Other clients take the newest `Mcp-Session-Id` that they were sent. */
  keepsFirstSessionId: z.boolean().optional(),
  /** It takes the first reply in a POST's event stream for the answer, whatever its id. */
  takesFirstReply: z.boolean().optional(),
  /** It passes over list entries that are not tools, where other clients refuse the whole list. */
  skipsNamelessTools: z.boolean().optional(),
  /** When it opens the GET stream. */
  getStream: z.enum(['always', 'with-session', 'never']),
});

/** How a server met one opening. An opening that could not be tried has none. */
export const openingOutcomeSchema = z.object({
  /** `message` is ours, and never quotes the server. */
  failure: z.object({ step: z.string(), message: z.string().max(10_000) }).nullable(),
  /** The ids of the findings in this session. */
  findings: z.array(z.string()),
  /** Where its first page differs from the check's: the tools that are new or changed, and the names that it lacks. */
  otherTools: z.array(z.custom<Tool>(isTool)).optional(),
  missingTools: z.array(z.string()).optional(),
  /** It passed over list entries that are not tools, and loaded the others. */
  skippedTools: z.boolean().optional(),
  /** A connection broke before its reply came, and the stream was resumed. */
  resumedAfterBreak: z.boolean().optional(),
});

export type Opening = z.infer<typeof openingSchema>;
export type OpeningOutcome = z.infer<typeof openingOutcomeSchema>;
