import type { FindingId } from './findings/catalogue.ts';
import type { ProbeMemory } from './memory.ts';
import type { Listing, Run } from './run.ts';
import type { Era } from './vocabulary.ts';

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

export function remember(run: Run, listing: Listing | null): ProbeMemory | null {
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
