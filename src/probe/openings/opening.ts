import type { JsonObject } from '../../base/json.ts';
import type { Tool } from '../../drift/tool-list.ts';

/** What a real client sends up to its first `tools/list`. Plain data. */
export interface Opening {
  /** 2026-07-28 opens with `server/discover`, and the others with `initialize`. */
  revision: string;
  capabilities: JsonObject;
  /** The fields of `clientInfo` besides the name and version. We fill them with our own words. */
  clientInfoFields?: readonly ('title' | 'description')[];
  /** Of the first request, and of `tools/list`. */
  ids: readonly [number | string, number];
  listParams?: JsonObject;
  /** The `Accept` of a POST, where it is not the usual one. */
  accept?: string;
  /** Its `Accept-Encoding`, less what we cannot decode ourselves. */
  acceptEncoding: string;
  /** The content codings that it can decode, whether it asks for them or not. */
  decodes: readonly string[];
  /** It leaves `MCP-Protocol-Version` out of the requests after `initialize`. */
  omitsVersionHeader?: boolean;
  /** When it opens the GET stream. */
  getStream: 'always' | 'with-session' | 'never';
}

/** How a server met one opening. An opening that could not be tried has none. */
export interface OpeningOutcome {
  /** `message` is ours, and never quotes the server. */
  failure: { step: string; message: string } | null;
  /** The ids of the findings in this session. */
  findings: string[];
  /** Where its first page differs from the check's: the tools that are new or changed, and the names that it lacks. */
  otherTools?: Tool[];
  missingTools?: string[];
}
