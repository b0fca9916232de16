import type { Sha256 } from '../base/hash.ts';
import { isObject, type Json, type JsonObject } from '../base/json.ts';
import type { Deadline } from '../net/deadline.ts';
import { byteBudget } from '../net/exchange.ts';
import { BoundedJson } from './bounded-json.ts';
import { FULL_CAPABILITIES } from './client.ts';
import { type FindingId, finding, label } from './findings/catalogue.ts';
import { DEFAULT_TIMEOUT_MS, MAX_TOTAL_BYTES } from './limits.ts';
import { type CachedList, isFresh, type ProbeMemory, type VersionOffer } from './memory.ts';
import type { Evidence, ProbeContext, ProbeSettings, ToolList } from './observation.ts';
import { type NamedValues, withAndWithoutScheme } from './redaction/credentials.ts';
import { excerpt } from './redaction/excerpt.ts';
import { createJsonRedactor } from './redaction/redact.ts';
import type { Auth, CheckResult, Finding } from './result.ts';
import type { ToolAnalysis } from './tool-lint.ts';
import type { Session } from './transports/channel.ts';
import type { Era, Transport } from './vocabulary.ts';

export type ProbeStateContext = Pick<ProbeContext, 'sha256' | 'now' | 'trace'>;

export interface Listing {
  list: ToolList;
  cached: CachedList;
}

/** What one check has learnt so far. It outlives a failure, so that the result can say how far things went. */
export class ProbeState {
  readonly startedAt: number;
  readonly timeoutMs: number;
  readonly sha256: Sha256;
  readonly trace: ProbeStateContext['trace'];
  /** Redacts the check's own credentials in what the server says. */
  readonly redact: (json: string) => string;
  json = new BoundedJson();
  readonly budget = byteBudget(MAX_TOTAL_BYTES, 'in all');
  /** Null when there is none, it is a day old, or the check is thorough. */
  readonly memory: ProbeMemory | null;
  readonly findings = new Map<string, Finding>();
  readonly evidence: Evidence = {
    eras: { stateless: null, handshake: null },
    discover: null,
    handshake: null,
    greeting: null,
    eventStreamGated: false,
    notificationStatus: null,
    instructions: null,
    pages: [],
    redirects: [],
    addresses: [],
    oauth: null,
  };

  /** Set once the server has spoken MCP. */
  transport: Transport | null = null;
  era: Era | null = null;
  /** Where the tools were listed. The other lists and the calls use it too. */
  session: Session | null = null;
  /** What is offered to the server. It becomes empty if the server refuses the offer. */
  clientCapabilities: JsonObject;
  /** The transport and era in `memory` still worked, so negotiation was skipped. */
  resumed = false;
  olderEra = false;
  /** The handshake's own list, where a thorough check tried both eras. */
  older: Listing | null = null;
  toolAnalysis: ToolAnalysis | null = null;
  offer: VersionOffer | null = null;
  protocolVersion: string | null = null;
  server: CheckResult['server'] = null;
  capabilities: JsonObject | null = null;
  auth: Auth | null = null;
  /** The method of the latest request, which is the one that failed if the check ends there. */
  step: string | null = null;
  /** The method by which the server last asked for a user's or a model's input. */
  inputRequest: string | null = null;
  /** The end of what a stdio server wrote to standard error. */
  stderr = '';
  /** Milliseconds as `deadline.elapsed()` counts them. */
  listStartedAt: number | null = null;
  listEndedAt: number | null = null;

  constructor(
    readonly settings: ProbeSettings,
    context: ProbeStateContext,
    readonly deadline: Deadline,
    private readonly sent: NamedValues,
  ) {
    this.redact = createJsonRedactor(sent);
    this.startedAt = context.now();
    this.timeoutMs = settings.timeoutMs ?? DEFAULT_TIMEOUT_MS;
    this.clientCapabilities = settings.offerCapabilities ? FULL_CAPABILITIES : {};
    this.sha256 = context.sha256;
    const { trace } = context;
    this.trace = trace && ((line) => trace(this.redact(line)));
    const { memory, thorough } = settings;
    this.memory = memory && !thorough && isFresh(memory, this.startedAt) ? memory : null;
  }

  get timeLeftMs(): number {
    return Math.max(0, this.timeoutMs - this.deadline.elapsed());
  }

  /** How long to wait for a response before trying an alternative. */
  get fallbackDelayMs(): number {
    return this.timeoutMs / 3;
  }

  /** How long to keep waiting after a reply with the wrong id. Clients ignore those, and the right one may follow. */
  get unmatchedReplyWaitMs(): number {
    return this.timeoutMs / 10;
  }

  /** How long to wait for the server to take a cancellation. */
  get cancelWaitMs(): number {
    return Math.min(this.timeoutMs / 20, 500);
  }

  /** Gives the calls limits of their own, so that a huge list of resources cannot fail them. */
  resetLimits(): void {
    this.budget.left = MAX_TOTAL_BYTES;
    this.json = new BoundedJson();
  }

  /** What the server said, fit to be shown to its owner: short, and without anything that we sent or `more`. */
  excerpt(text: string, more: readonly string[] = []): string {
    return excerpt(this.redact(text), [...this.sent.flatMap(([, value]) => withAndWithoutScheme(value)), ...more]);
  }

  addFinding(id: FindingId, detail?: string): void {
    if (!this.findings.has(id)) this.findings.set(id, finding(id, detail));
  }

  addFindings(findings: readonly Finding[]): void {
    for (const each of findings) this.findings.set(each.id, each);
  }

  /** Resolves to null if the work takes longer than `ms`. The work is not cancelled. */
  async waitUpTo<T>(work: Promise<T>, ms = this.fallbackDelayMs): Promise<T | null> {
    let cancel = (): void => {};
    const silence = new Promise<null>((resolve) => {
      cancel = this.deadline.after(ms, () => resolve(null));
    });
    try {
      return await Promise.race([work, silence]);
    } finally {
      cancel();
    }
  }
}

export function readServerInfo(info: Json | undefined): CheckResult['server'] {
  if (!isObject(info) || typeof info.name !== 'string') return null;
  return { name: label(info.name), version: typeof info.version === 'string' ? label(info.version) : null };
}
