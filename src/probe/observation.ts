import type { Sha256 } from '../base/hash.ts';
import type { Json, JsonObject } from '../base/json.ts';
import type { LazySnapshot } from '../drift/snapshot.ts';
import type { Tool } from '../drift/tool-list.ts';
import type { Guard } from '../net/guard.ts';
import type { Semaphore } from '../net/host-semaphore.ts';
import type { Network, TlsOptions } from '../net/network.ts';
import type { Call } from './calls/schema.ts';
import type { ProbeMemory } from './memory.ts';
import type { Opening, OpeningOutcome } from './openings/opening.ts';
import type { CheckResult, Finding, ResultParts } from './result.ts';
import type { Revision } from './vocabulary.ts';

/** How to check and judge a server, whatever its transport. Plain data. */
export interface ProbeSettings {
  /** For the whole check; 15 s by default. */
  timeoutMs?: number;
  /** The revision to offer, in place of negotiating from the newest. */
  protocolVersion?: Revision;
  /** Any revision but `protocolVersion` is `mcp_version_mismatch`. */
  strictProtocolVersion?: boolean;
  /** A name that is not listed is `mcp_missing_tools`. */
  expectedTools?: readonly string[];
  /** No tools capability is `mcp_missing_tools`. */
  requireTools?: boolean;
  /** The server listed tools before, so an empty list is `degraded` and is not compared. */
  hadTools?: boolean;
  /** Ids of findings that shall not make the check `degraded`. */
  ignoreFindings?: readonly string[];
  /** Also send `server/discover`, try both eras, and read the OAuth documents of an open server. */
  thorough?: boolean;
  /** Real clients' openings to send after a thorough check, by key. They get one more `timeoutMs` between them. */
  openings?: Readonly<Record<string, Opening>>;
  /** Check a server that is known to speak both eras in each in turn. */
  alternateEras?: boolean;
  /** Of several authorization servers that the resource names, read this one's metadata and not the first's. */
  preferredIssuer?: string | null;
  /** Send no request but `tools/list`. The snapshot still holds what the handshake gave unasked. */
  toolsOnly?: boolean;
  /** Offer elicitation, sampling and roots, since some servers list more tools to such a client. */
  offerCapabilities?: boolean;
  /** Made in order after the lists, each at most once. `every` is for the caller to apply. */
  calls?: readonly Call[];
  /** Fill in the observation's `callOutputs`. */
  keepCallOutputs?: boolean;
  /** Put the server's own words in `error.detail`. Only for a check whose result goes to the server's owner. */
  errorDetail?: boolean;
  /** The `memory` of this target's last observation. */
  memory?: ProbeMemory | null;
}

export interface ProbeTarget extends ProbeSettings {
  url: string;
  /** Sent to the origin of `url` and nowhere else. */
  headers?: Readonly<Record<string, string>>;
  /** True by default. */
  verifyTls?: boolean;
  /** True by default. */
  followRedirects?: boolean;
  /** A private authority, and a client certificate for the origin of `url`. */
  tls?: TlsOptions | null;
  userAgent?: string;
}

/** The dependencies that a host provides to the probe. */
export interface ProbeContext {
  network: Network;
  guard: Guard;
  sha256: Sha256;
  /** Epoch milliseconds, for `checkedAt`, certificate expiry and the age of `memory`. */
  now: () => number;
  /** Time spent waiting here counts toward neither the timeout nor the latency. */
  semaphore?: Semaphore;
  /** Receives the exchange line by line, with credentials redacted. Lines contain untrusted text. */
  trace?: (line: string) => void;
  /** Stops the check, which closes its sessions and then rejects with the signal's reason. */
  signal?: AbortSignal;
}

/** A list that was read completely, and so may be compared. */
export interface ToolList {
  hash: string;
  count: number;
  /** Parses the reply, so call it only when `hash` is new to you. */
  read(): Tool[];
}

/** `unsupported`: a clean refusal. `server-error`: a 5xx. `silent`: no response. `invalid`: an unusable response. */
export type EraOutcome = 'works' | 'unsupported' | 'server-error' | 'silent' | 'invalid';

export interface OAuthDocument {
  url: string;
  body: JsonObject;
}

export interface OAuthEvidence {
  /** The `WWW-Authenticate` header as it came. */
  challenge: string | null;
  /** Protected resource metadata, and which of the three locations served it. */
  resource: (OAuthDocument & { source: 'challenge' | 'path' | 'root' }) | null;
  /** The first authorization server that the resource names; without such metadata, the endpoint's origin. */
  expectedIssuer: string | null;
  server: OAuthDocument | null;
  /** Whether a metadata URL that clients try before that of `server` returned 200 with something other than JSON. */
  serverHtmlFirst: boolean;
  /** Whether such a URL answered with a server error. */
  serverErrorFirst: boolean;
  slowestMs: number;
}

/** What the check saw beyond its result, for the rules of single clients. Holds remote text. */
export interface Evidence {
  /** Null for an era that was not tried. */
  eras: { stateless: EraOutcome | null; handshake: EraOutcome | null };
  /** What `server/discover` got, if it was sent. */
  discover: EraOutcome | null;
  /** The revision that `initialize` settled on, and the one that was offered then. */
  handshake: { offered: string; answered: string } | null;
  /** `initialize` settled on a revision that MCP does not define, so the check went no further. */
  unknownRevision?: boolean;
  /** The result of `initialize`. The key is part of the stored format. */
  greeting: JsonObject | null;
  /** POST found no route, and the GET of HTTP+SSE was asked for credentials. */
  eventStreamGated: boolean;
  notificationStatus: number | null;
  instructions: string | null;
  /** The number of tools on each page that was read, even of a list that then failed. */
  pages: number[];
  redirects: { status: number; from: string; to: string }[];
  /** Every address that the endpoint's name resolved to; empty where the host cannot tell. */
  addresses: string[];
  oauth: OAuthEvidence | null;
  /** By the keys of the `openings` setting. */
  openings?: Record<string, OpeningOutcome>;
}

/** The start of what a call returned, for its owner to make an expectation of. It must not be stored. */
export interface CallOutput {
  text: string | null;
  /** The structured result, or text that is JSON. Undefined if there is none, or it is too long. */
  json: Json | undefined;
}

export interface Observation {
  /** With `drift: null`, `firstSeen: true` and no `tools`: those are for the caller to fill. */
  result: CheckResult;
  /** Null when no whole list was read, or it is empty where the server had tools. */
  list: ToolList | null;
  /** All that was read, for comparing. Null when the tool list failed, or is empty where the server had tools. */
  snapshot: LazySnapshot | null;
  /** The parts beside the tools, for a result that includes them. Absent for a check made at another location. */
  readParts?: () => ResultParts;
  /** On request, in the order of the calls. Null for a call that got no answer. */
  callOutputs?: (CallOutput | null)[];
  /** The list came from the handshake of a server that speaks both eras, so it must not be compared for drift. */
  olderEra: boolean;
  /** The handshake's own list, where a thorough check read both eras. */
  olderList: (ToolList & { pages: number[]; findings: Finding[] }) | null;
  evidence: Evidence;
  /** What the server asked for in `Retry-After`. */
  retryAfterMs: number | null;
  /** Small, plain JSON without secrets. Hand it to the next probe of this target with the same settings. */
  memory: ProbeMemory | null;
}
