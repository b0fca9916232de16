import { DAY_MS } from '../base/time.ts';
import type { Conversation } from './converse.ts';
import type { FindingId } from './findings/catalogue.ts';
import type { Listing } from './listing.ts';
import type { CheckResult, Finding } from './result.ts';
import type { Run } from './run.ts';
import type { Era, Transport } from './vocabulary.ts';

const MEMORY_LIFE_MS = DAY_MS;
const MAX_CURSORS_LENGTH = 4096;
/** Seen only while negotiating, so a check that resumes repeats them from memory. */
const NEGOTIATION_FINDINGS: readonly string[] = [
  'id-zero-refused',
  'modern-probe-5xx',
  'modern-probe-hangs',
  'no-version-negotiation',
  'version-echoed',
] satisfies FindingId[];
/** Seen only by parsing a reply, so a list that has one is parsed every time. */
const PARSING_FINDINGS: readonly FindingId[] = ['id-type-changed', 'reply-extra-members'];

export interface PageMemo {
  /** Of the reply's text. Request ids are the same in every check, so an unchanged page has the same digest. */
  digest: string;
  next: string | null;
  count: number;
}

/** What a list's pages came to, so that the same pages need not be parsed again. */
export interface ListMemo {
  /** Stands for the settings that the analysis depended on. */
  key: string;
  pages: PageMemo[];
  hash: string;
  findings: Finding[];
  missing: string[];
  /** As a stateless list names it. */
  server: CheckResult['server'];
}

/** How to open a session that worked. */
export interface Offer {
  revision: string;
  withHeader: boolean;
}

/** What worked last time. Only the probe looks inside. */
export interface ProbeMemory {
  negotiatedAt: number;
  transport: Transport;
  /** The eras that work, the newer first. */
  eras: Era[];
  /** The era of the next check, where they alternate. */
  turn: Era;
  offer: Offer | null;
  /** What negotiation found, and a check that skips it cannot see. */
  findings: Finding[];
  lists: Partial<Record<Era, ListMemo>>;
}

export function isFresh(memory: ProbeMemory, now: number): boolean {
  return Math.abs(now - memory.negotiatedAt) < MEMORY_LIFE_MS;
}

/** Probers of one server take its eras in the same turn, or they would not be judging the same thing. */
export function inStepWith(memory: ProbeMemory | null, leader: ProbeMemory | null | undefined): ProbeMemory | null {
  return memory?.eras.length === 2 && leader?.eras.length === 2 ? { ...memory, turn: leader.turn } : memory;
}

/** A check that did not get to try the handshake goes by what was known of it. */
function keepsHandshake({ evidence: { eras }, settings }: Run): boolean {
  return eras.handshake === null ? settings.memory?.eras.length === 2 : eras.handshake === 'works';
}

/** Not if they are long, or hold a credential. */
function mayKeepCursors(run: Run, listing: Listing | null): boolean {
  if (!listing || listing.memo.pages.length === 1) return true;
  const cursors = JSON.stringify(listing.memo.pages.map(({ next }) => next));
  return cursors.length <= MAX_CURSORS_LENGTH && run.redact(cursors) === cursors;
}

export function remember(run: Run, { listing }: Conversation): ProbeMemory | null {
  const { era, transport, older } = run;
  if (!era || !transport) return null;
  const earlier = run.resumed ? run.memory : null;
  const eras: Era[] = earlier?.eras ?? (era === 'stateless' && keepsHandshake(run) ? [era, 'handshake'] : [era]);
  const lists = { ...earlier?.lists, ...(older && { handshake: older.memo }), [era]: listing?.memo };
  const keepsLists =
    mayKeepCursors(run, listing) && mayKeepCursors(run, older) && !PARSING_FINDINGS.some((id) => run.findings.has(id));
  return {
    negotiatedAt: earlier?.negotiatedAt ?? run.startedAt,
    transport,
    eras,
    turn: eras.find((other) => other !== era) ?? era,
    offer: run.offer ?? earlier?.offer ?? null,
    findings: [...run.findings.values()].filter(({ id }) => NEGOTIATION_FINDINGS.includes(id)),
    lists: keepsLists ? lists : {},
  };
}

/**
 * A failure forgets how to get in, but not that a server has two eras: only a thorough check finds that out. The era
 * that failed keeps its turn, or good checks of the other one would hide the fault.
 */
export function rememberAfterFailure(run: Run): ProbeMemory | null {
  const memory = run.settings.memory;
  if (memory?.eras.length !== 2) return null;
  const olderFailed = (run.olderEra && !run.findings.has('modern-list-fails')) || run.findings.has('handshake-fails');
  return { ...memory, turn: olderFailed ? 'handshake' : 'stateless', offer: null, findings: [], lists: {} };
}
