import { parseDuration } from '../../../base/duration.ts';
import { InputError } from '../../../base/errors.ts';
import { HOUR_MS } from '../../../base/time.ts';
import type { TlsOptions } from '../../../net/network.ts';
import type { Call } from '../../../probe/calls/schema.ts';
import type { ProbeTarget } from '../../../probe/observation.ts';
import { REVISIONS, type Revision } from '../../../probe/vocabulary.ts';
import { tlsProblem } from '../network/secure-context.ts';

export interface CheckOptions {
  /** Sent to the target's origin and nowhere else. */
  headers?: Readonly<Record<string, string>>;
  /** For the whole check: milliseconds, or a duration such as `15s`, which is the default. */
  timeout?: number | string;
  /** The revision to offer. `auto`, the default, starts from the newest. */
  protocol_version?: Revision | 'auto';
  /** Any other negotiated revision is `mcp_version_mismatch`. */
  strict_protocol_version?: boolean;
  /** A name that is not listed is `mcp_missing_tools`. */
  expected_tools?: readonly string[];
  /** No tools capability is `mcp_missing_tools`. False by default. */
  require_tools?: boolean;
  /** The server listed tools before, so an empty list is `degraded`. */
  had_tools?: boolean;
  /** Ids of findings that must not make the check `degraded`. */
  ignore_findings?: readonly string[];
  /** True by default. */
  verify_tls?: boolean;
  /** PEM text: `ca` for a private authority, and `cert` with `key` for mutual TLS. */
  tls?: TlsOptions;
  /** True by default. */
  follow_redirects?: boolean;
  /** Offers elicitation, sampling and roots, since some servers list more tools to such a client. False by default. */
  offer_capabilities?: boolean;
  /** Up to 20 calls to make after the lists. Without them, nothing is called. */
  calls?: readonly Call[];
  /** Adds `tools`, `instructions`, `prompts`, `resources` and `resourceTemplates` to the result. */
  include_tools?: boolean;
  /** Also sends `server/discover`, tries both protocol eras, and reads the OAuth documents of an open server. */
  thorough?: boolean;
  /** Called with each line of the exchange, with credentials masked. The lines hold untrusted text from the server. */
  trace?: (line: string) => void;
  /** Stops the check, which closes its sessions and then rejects with the signal's reason. */
  signal?: AbortSignal;
}

const MAX_TIMEOUT_MS = HOUR_MS;

export const OPTION_TYPES: Record<keyof CheckOptions, string[]> = {
  headers: ['object'],
  timeout: ['number', 'string'],
  protocol_version: ['string'],
  strict_protocol_version: ['boolean'],
  expected_tools: ['array'],
  require_tools: ['boolean'],
  had_tools: ['boolean'],
  ignore_findings: ['array'],
  verify_tls: ['boolean'],
  tls: ['object'],
  follow_redirects: ['boolean'],
  offer_capabilities: ['boolean'],
  calls: ['array'],
  include_tools: ['boolean'],
  thorough: ['boolean'],
  trace: ['function'],
  signal: ['object'],
};

// Written by hand because every check runs it, and loading zod would take one CLI check past its limit of 0.6 of the
// SDK script's time (bench/cli.bench.ts).
export function assertKnown(options: object, known: Record<string, string[]>): void {
  for (const [name, value] of Object.entries(options)) {
    const types = Object.hasOwn(known, name) ? known[name] : null;
    if (!types) throw new InputError(`Unknown option "${name}". The options are ${Object.keys(known).join(', ')}.`);
    if (value !== undefined && !types.includes(Array.isArray(value) ? 'array' : typeof value)) {
      throw new InputError(`The option ${name} must be of type ${types.join(' or ')}.`);
    }
  }
}

function assertTls(tls: TlsOptions): void {
  assertKnown(tls, { ca: ['string'], cert: ['string'], key: ['string'] });
  const problem = tlsProblem(tls);
  if (problem) throw new InputError(`The option tls cannot be used: ${problem}.`);
}

export function toProbeSettings(options: CheckOptions): Omit<ProbeTarget, 'url'> {
  assertKnown(options, OPTION_TYPES);
  // A `Headers` or a `Map` has no keys of its own, so it would be read as no headers at all.
  if (Symbol.iterator in Object(options.headers)) throw new InputError('The option headers must be a plain object.');
  if (options.tls) assertTls(options.tls);
  const timeoutMs = options.timeout === undefined ? undefined : parseDuration(options.timeout, 'ms');
  if (timeoutMs === 0 || (timeoutMs ?? 0) > MAX_TIMEOUT_MS)
    throw new InputError('The timeout must be between 1 ms and 1 h.');
  const protocolVersion = options.protocol_version === 'auto' ? undefined : options.protocol_version;
  if (protocolVersion !== undefined && !REVISIONS.includes(protocolVersion)) {
    throw new InputError(`The protocol version must be auto or one of ${REVISIONS.join(', ')}.`);
  }
  if (options.strict_protocol_version && !protocolVersion)
    throw new InputError('A strict protocol version needs an explicit version.');
  return {
    headers: options.headers,
    timeoutMs,
    protocolVersion,
    strictProtocolVersion: options.strict_protocol_version,
    expectedTools: options.expected_tools,
    requireTools: options.require_tools,
    hadTools: options.had_tools,
    ignoreFindings: options.ignore_findings,
    verifyTls: options.verify_tls,
    tls: options.tls,
    followRedirects: options.follow_redirects,
    offerCapabilities: options.offer_capabilities,
    calls: options.calls,
    thorough: options.thorough,
  };
}
