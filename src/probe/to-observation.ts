import { DAY_MS, isoTime } from '../base/time.ts';
import { NetError } from '../net/errors.ts';
import type { ConnectionFacts } from '../net/network.ts';
import { retryAfterMs } from '../net/retry-after.ts';
import type { ProtocolResult } from './connect-and-list.ts';
import { errorOf } from './error-detail.ts';
import { Failure } from './failure.ts';
import { FINDINGS, type FindingId, formatNames, label, worstFindingFirst } from './findings/catalogue.ts';
import type { Observation } from './observation.ts';
import type { ProbeState } from './probe-state.ts';
import { remember, rememberAfterFailure } from './remember.ts';
import type { CheckResult } from './result.ts';

const EXPIRY_WARNING_MS = 14 * DAY_MS;

/** Turns an error of the check into a `Failure`. An error that the target did not cause is rethrown. */
export function asFailure(error: unknown): Failure {
  if (error instanceof Failure) return error;
  if (!(error instanceof NetError)) throw error;
  const id = error.code === 'dns_error' ? 'dns-failure' : error.reason;
  return new Failure(error.code, error.message, { finding: id && id in FINDINGS ? (id as FindingId) : undefined });
}

/** What is wrong with a server that answered everything, if anything is. */
function unmetExpectation(state: ProbeState, { listing, calls }: ProtocolResult): Failure | null {
  const { settings } = state;
  if (settings.strictProtocolVersion && state.protocolVersion !== settings.protocolVersion) {
    return new Failure(
      'mcp_version_mismatch',
      `The server speaks ${state.protocolVersion}, not ${settings.protocolVersion}.`,
    );
  }
  if (!listing && settings.requireTools) return new Failure('mcp_missing_tools', 'The server has no tools capability.');
  if (state.findings.has('tools-empty') && !settings.ignoreFindings?.includes('tools-empty')) {
    return new Failure('mcp_missing_tools', FINDINGS['tools-empty'][1]);
  }
  const missing = listing?.cached.missing ?? settings.expectedTools ?? [];
  if (missing.length > 0)
    return new Failure('mcp_missing_tools', `Expected tools are missing: ${formatNames(missing)}.`);
  for (const { id, severity } of state.findings.values()) {
    if (severity !== 'error' || settings.ignoreFindings?.includes(id)) continue;
    return new Failure(id.startsWith('redirect') ? 'redirect' : 'mcp_protocol_error', FINDINGS[id as FindingId][1]);
  }
  return calls?.failure ?? null;
}

function timingsOf(state: ProbeState, { dnsMs, connectMs, tlsMs }: ConnectionFacts): CheckResult['timings'] {
  const { listStartedAt, listEndedAt } = state;
  const connectedAt = (dnsMs ?? 0) + (connectMs ?? 0) + (tlsMs ?? 0);
  const between = (from: number, to: number): number => Math.max(0, Math.round(to - Math.max(from, connectedAt)));
  const handshakeEnd = listStartedAt ?? listEndedAt;
  return {
    dnsMs,
    connectMs,
    tlsMs,
    handshakeMs: handshakeEnd === null ? null : between(0, handshakeEnd),
    listMs: listStartedAt === null || listEndedAt === null ? null : between(listStartedAt, listEndedAt),
  };
}

/** Builds the observation of a finished check. */
export function toObservation(
  state: ProbeState,
  endpoint: string,
  outcome: ProtocolResult | Failure,
  facts: ConnectionFacts,
  latencyMs: number,
): Observation {
  const completed = outcome instanceof Failure ? null : outcome;
  const isSuddenlyEmpty = completed !== null && state.settings.hadTools === true && !completed.listing?.list.count;
  if (isSuddenlyEmpty) state.addFinding('tools-empty');
  else if (completed?.listing?.list.count === 0) state.addFinding('no-tools-listed');
  const { certificate } = facts;
  if (
    certificate &&
    certificate.expiresAt > state.startedAt &&
    certificate.expiresAt - state.startedAt < EXPIRY_WARNING_MS
  ) {
    state.addFinding('tls-expiring');
  }
  const failure = outcome instanceof Failure ? outcome : unmetExpectation(state, outcome);
  if (failure?.details.finding) state.addFinding(failure.details.finding);
  if (failure?.code === 'timeout' && !state.transport) state.findings.delete('slow-first-response');
  state.evidence.addresses = facts.addresses;

  const list = completed?.listing?.list ?? null;
  const { older } = state;
  return {
    result: {
      endpoint,
      checkedAt: isoTime(state.startedAt),
      status: failure ? (failure.details.status ?? (state.transport ? 'degraded' : 'down')) : 'up',
      transport: state.transport,
      latencyMs: Math.round(latencyMs),
      timings: timingsOf(state, facts),
      protocolVersion: state.protocolVersion,
      server: state.server,
      capabilities: state.capabilities,
      toolCount: list?.count ?? null,
      toolsHash: list?.hash ?? null,
      promptCount: null,
      resourceCount: null,
      resourceTemplateCount: null,
      snapshotHash: completed?.snapshot.hash ?? null,
      ...completed?.summary,
      ...(completed?.calls && { calls: completed.calls.results }),
      auth: state.auth,
      tls: certificate && {
        issuer: label(certificate.issuer),
        expiresAt: isoTime(certificate.expiresAt),
      },
      findings: [...state.findings.values()].sort(worstFindingFirst),
      drift: null,
      firstSeen: true,
      error: failure && errorOf(state, failure),
    },
    list: isSuddenlyEmpty ? null : list,
    snapshot: completed && !isSuddenlyEmpty ? completed.snapshot : null,
    readParts: completed?.readParts,
    ...(state.settings.keepCallOutputs && { callOutputs: completed?.calls?.outputs }),
    olderEra: state.olderEra,
    olderList: older
      ? { ...older.list, pages: older.cached.pages.map(({ count }) => count), findings: older.cached.findings }
      : null,
    evidence: state.evidence,
    retryAfterMs: retryAfterMs(failure?.details.refusal?.http?.headers['retry-after'], state.startedAt),
    memory: completed && !failure ? remember(state, completed) : rememberAfterFailure(state),
  };
}
