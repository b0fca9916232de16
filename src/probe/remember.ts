import type { ProtocolResult } from './connect-and-list.ts';
import type { FindingId } from './findings/catalogue.ts';
import type { CachedPage, ProbeMemory } from './memory.ts';
import type { ProbeState } from './probe-state.ts';
import type { Era } from './vocabulary.ts';

const MAX_CURSORS_LENGTH = 4096;
/** These show only during negotiation, so a check that skips it repeats them from memory. */
const NEGOTIATION_FINDINGS: readonly string[] = [
  'id-zero-refused',
  'modern-probe-5xx',
  'modern-probe-hangs',
  'no-version-negotiation',
  'version-echoed',
] satisfies FindingId[];
/** These show only when a reply is parsed, so a list that has one is not cached. */
const PARSING_FINDINGS: readonly FindingId[] = ['id-type-changed', 'reply-extra-members'];

/** Whether the handshake still works. A check that did not try it keeps what the last check knew. */
function keepsHandshake({ evidence: { eras }, settings }: ProbeState): boolean {
  return eras.handshake === null ? settings.memory?.eras.length === 2 : eras.handshake === 'works';
}

/** Cursors are not stored if they are long or contain a credential. */
function mayKeepCursors(state: ProbeState, pages: CachedPage[] = []): boolean {
  if (pages.length <= 1) return true;
  const cursors = JSON.stringify(pages.map(({ next }) => next));
  return cursors.length <= MAX_CURSORS_LENGTH && state.redact(cursors) === cursors;
}

export function remember(state: ProbeState, { listing, cached }: ProtocolResult): ProbeMemory | null {
  const { era, transport, older } = state;
  if (!era || !transport) return null;
  const earlier = state.resumed ? state.memory : null;
  const eras: Era[] = earlier?.eras ?? (era === 'stateless' && keepsHandshake(state) ? [era, 'handshake'] : [era]);
  const lists = { ...earlier?.lists, ...(older && { handshake: older.cached }), [era]: listing?.cached };
  const keepsLists =
    [listing?.cached.pages, older?.cached.pages, ...Object.values(cached.pages)].every((pages) =>
      mayKeepCursors(state, pages),
    ) && !PARSING_FINDINGS.some((id) => state.findings.has(id));
  return {
    negotiatedAt: earlier?.negotiatedAt ?? state.startedAt,
    transport,
    eras,
    turn: eras.find((other) => other !== era) ?? era,
    offer: state.offer ?? earlier?.offer ?? null,
    findings: [...state.findings.values()].filter(({ id }) => NEGOTIATION_FINDINGS.includes(id)),
    lists: keepsLists ? lists : {},
    snapshots: keepsLists ? { ...earlier?.snapshots, [era]: cached } : {},
  };
}

/**
 * After a failure the next check negotiates again. It still remembers that the server has two eras, because only a
 * thorough check finds that out. The era that failed is checked next, or successes in the other one would hide the
 * fault.
 */
export function rememberAfterFailure(state: ProbeState): ProbeMemory | null {
  const memory = state.settings.memory;
  if (memory?.eras.length !== 2) return null;
  const olderFailed =
    (state.olderEra && !state.findings.has('modern-list-fails')) || state.findings.has('handshake-fails');
  return {
    ...memory,
    turn: olderFailed ? 'handshake' : 'stateless',
    offer: null,
    findings: [],
    lists: {},
    snapshots: {},
  };
}
