import { DAY_MS, isoTime } from '../base/time.ts';
import { NetError } from '../net/errors.ts';
import type { ConnectionFacts } from '../net/network.ts';
import { retryAfterMs } from '../net/retry-after.ts';
import type { Conversation } from './converse.ts';
import { Failure } from './failure.ts';
import { FINDINGS, type FindingId, label, nameSome } from './findings/catalogue.ts';
import type { Observation } from './observation.ts';
import { remember, rememberAfterFailure } from './remember.ts';
import type { CheckResult } from './result.ts';
import type { Run } from './run.ts';

const EXPIRY_WARNING_MS = 14 * DAY_MS;
const SEVERITY_ORDER = { error: 0, warning: 1, info: 2 };

/** Turns what a conversation threw into its verdict. Anything else is not the target's doing, and is thrown on. */
export function asFailure(error: unknown): Failure {
  if (error instanceof Failure) return error;
  if (!(error instanceof NetError)) throw error;
  const id = error.code === 'dns_error' ? 'dns-failure' : error.reason;
  return new Failure(error.code, error.message, { finding: id && id in FINDINGS ? (id as FindingId) : undefined });
}

/** What is wrong with a server that answered everything, if anything is. */
function shortcoming(run: Run, { listing }: Conversation): Failure | null {
  const { settings } = run;
  if (settings.strictProtocolVersion && run.protocolVersion !== settings.protocolVersion) {
    return new Failure(
      'mcp_version_mismatch',
      `The server speaks ${run.protocolVersion}, not ${settings.protocolVersion}.`,
    );
  }
  if (!listing && settings.requireTools) return new Failure('mcp_missing_tools', 'The server has no tools capability.');
  if (run.findings.has('tools-empty') && !settings.ignoreFindings?.includes('tools-empty')) {
    return new Failure('mcp_missing_tools', FINDINGS['tools-empty'][1]);
  }
  const missing = listing?.memo.missing ?? settings.expectedTools ?? [];
  if (missing.length > 0) return new Failure('mcp_missing_tools', `Expected tools are missing: ${nameSome(missing)}.`);
  for (const { id, severity } of run.findings.values()) {
    if (severity !== 'error' || settings.ignoreFindings?.includes(id)) continue;
    return new Failure(id.startsWith('redirect') ? 'redirect' : 'mcp_protocol_error', FINDINGS[id as FindingId][1]);
  }
  return null;
}

function timingsOf(run: Run, { dnsMs, connectMs, tlsMs }: ConnectionFacts): CheckResult['timings'] {
  const { listStartedAt, listEndedAt } = run;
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

/** Puts a finished check into words. */
export function conclude(
  run: Run,
  endpoint: string,
  outcome: Conversation | Failure,
  facts: ConnectionFacts,
  latencyMs: number,
): Observation {
  const conversation = outcome instanceof Failure ? null : outcome;
  const isSuddenlyEmpty = conversation !== null && run.settings.hadTools === true && !conversation.listing?.list.count;
  if (isSuddenlyEmpty) run.note('tools-empty');
  const { certificate } = facts;
  if (
    certificate &&
    certificate.expiresAt > run.startedAt &&
    certificate.expiresAt - run.startedAt < EXPIRY_WARNING_MS
  ) {
    run.note('tls-expiring');
  }
  const failure = outcome instanceof Failure ? outcome : shortcoming(run, outcome);
  if (failure?.more.finding) run.note(failure.more.finding);
  if (failure?.code === 'timeout' && !run.transport) run.findings.delete('slow-first-response');
  run.evidence.addresses = facts.addresses;

  const list = conversation?.listing?.list ?? null;
  const { older } = run;
  return {
    result: {
      endpoint,
      checkedAt: isoTime(run.startedAt),
      status: failure ? (failure.more.status ?? (run.transport ? 'degraded' : 'down')) : 'up',
      transport: run.transport,
      latencyMs: Math.round(latencyMs),
      timings: timingsOf(run, facts),
      protocolVersion: run.protocolVersion,
      server: run.server,
      capabilities: run.capabilities,
      toolCount: list?.count ?? null,
      toolsHash: list?.hash ?? null,
      auth: run.auth,
      tls: certificate && {
        issuer: label(certificate.issuer),
        expiresAt: isoTime(certificate.expiresAt),
      },
      findings: [...run.findings.values()].sort((a, b) => SEVERITY_ORDER[a.severity] - SEVERITY_ORDER[b.severity]),
      drift: null,
      firstSeen: true,
      error: failure && { code: failure.code, message: failure.message },
    },
    list: isSuddenlyEmpty ? null : list,
    olderEra: run.olderEra,
    olderList: older
      ? { ...older.list, pages: older.memo.pages.map(({ count }) => count), findings: older.memo.findings }
      : null,
    evidence: run.evidence,
    retryAfterMs: retryAfterMs(failure?.more.refusal?.http?.headers['retry-after'], run.startedAt),
    memory: conversation && !failure ? remember(run, conversation.listing) : rememberAfterFailure(run),
  };
}
