import type { Json, JsonObject } from '../base/json.ts';
import type { Tool } from '../drift/tool-list.ts';
import type { Evidence, OAuthDocument, Observation } from '../probe/observation.ts';
import type { CheckResult } from '../probe/result.ts';
import { VALIDATED_FIELDS } from './conditions/metadata-validators.ts';

type JudgedField =
  'endpoint' | 'status' | 'transport' | 'latencyMs' | 'protocolVersion' | 'server' | 'toolCount' | 'auth' | 'error';

/** All that the rules look at. Plain data, so that it can be stored and judged later by newer rules. */
export interface ServerProfile {
  result: Pick<CheckResult, JudgedField> & { findings: readonly { id: string }[] };
  evidence: Evidence;
  /** Null when no whole list was read. */
  tools: readonly Tool[] | null;
  /** The handshake's own list, where `tools` is that of 2026-07-28. */
  older?: { tools: readonly Tool[]; pages: readonly number[]; findings: readonly string[] } | null;
  /** The URL has a query string, which `result.endpoint` does not show. */
  hasQuery?: boolean;
  /** Where the check was made with credentials: the server as a client meets it before it has any. */
  anonymous?: ServerProfile;
  /** For a server on stdio, with anything that may be a secret replaced. */
  stdio?: { command: string; args: string[] };
}

export function profileOf({ result, evidence, list, olderList }: Observation, url: URL): ServerProfile {
  // Most servers return the same list in both eras, which is then parsed and searched only once.
  const tools = list?.read() ?? null;
  const older = olderList && {
    tools: tools && olderList.hash === list?.hash ? tools : olderList.read(),
    pages: olderList.pages,
    findings: olderList.findings.map(({ id }) => id),
  };
  return { result, evidence, tools, older, hasQuery: url.search !== '' };
}

/** Longer than any limit of a rule. */
const MAX_TEXT_LENGTH = 2100;
const MAX_INITIALIZE_RESULT_LENGTH = 4096;
const MAX_ITEMS = 20;

function truncateValue(value: Json): Json {
  if (typeof value === 'string') return value.slice(0, MAX_TEXT_LENGTH);
  if (!Array.isArray(value)) return typeof value === 'object' ? value && {} : value;
  return value.slice(0, MAX_ITEMS).map((item) => (typeof item === 'string' ? item.slice(0, 300) : null));
}

function truncateDocument<Document extends OAuthDocument>(document: Document): Document {
  const body: JsonObject = {};
  for (const field of VALIDATED_FIELDS) {
    const value = document.body[field];
    if (value !== undefined) body[field] = truncateValue(value);
  }
  return { ...document, body };
}

/** The evidence without what no rule reads, so that its size has a bound. */
export function storableEvidence(evidence: Evidence): Evidence {
  const { instructions, oauth } = evidence;
  const initializeResult = evidence.greeting && { ...evidence.greeting };
  if (typeof initializeResult?.instructions === 'string') initializeResult.instructions = '';
  return {
    ...evidence,
    greeting: JSON.stringify(initializeResult).length > MAX_INITIALIZE_RESULT_LENGTH ? null : initializeResult,
    instructions: instructions?.slice(0, MAX_TEXT_LENGTH) ?? null,
    oauth: oauth && {
      ...oauth,
      challenge: oauth.challenge?.slice(0, MAX_TEXT_LENGTH) ?? null,
      expectedIssuer: oauth.expectedIssuer?.slice(0, MAX_TEXT_LENGTH) ?? null,
      resource: oauth.resource && truncateDocument(oauth.resource),
      server: oauth.server && truncateDocument(oauth.server),
    },
  };
}
