import { initializeResultFault } from '../../probe/message-validators.ts';
import type { EraOutcome } from '../../probe/observation.ts';
import { usesLegacySse, type View } from '../view.ts';
import { type Condition, condition, found, inHandshake, inStateless, naming } from './condition.ts';
import { checkError, isCutShort } from './reach.ts';

const outcomeOf = ({ evidence, era }: View): EraOutcome | null => evidence.eras[era];
const wasReached = ({ result }: View): boolean => result.status === 'up' || result.status === 'degraded';
const isUnread = (view: View): boolean =>
  view.result.status === 'degraded' &&
  view.result.toolCount === null &&
  !isCutShort(view) &&
  outcomeOf(view) !== 'works' &&
  view.evidence.eras.stateless !== 'works';

/** The client's era was not tried, while the other one was. */
function isUntried(view: View): boolean {
  return (
    wasReached(view) && view.era === 'handshake' && outcomeOf(view) === null && view.result.protocolVersion !== null
  );
}

export const handshakeUntried = condition(
  'handshake-untried',
  'The check used 2026-07-28 and did not try the initialize handshake.',
  'Run connect, which tries both.',
  isUntried,
);

export const listFails = condition(
  'list-fails',
  'The server speaks MCP, but does not give its tools.',
  'See the error and the findings of the check.',
  (view) => isUnread(view) && !isUntried(view) && view.pages.length === 0 && checkError(view),
);

export const laterPageFails = condition(
  'later-page',
  'A page of the tool list after the first cannot be read.',
  'Honour the cursor, or return every tool on one page.',
  (view) => isUnread(view) && view.pages.length > 0 && !view.has('cursor-loop') && checkError(view),
);

export const noHandshake = condition(
  'no-handshake',
  'The server works only in 2026-07-28, and not with the initialize handshake.',
  'Serve the handshake too, as the official SDKs do by default.',
  (view) =>
    view.era === 'handshake' && view.evidence.eras.stateless === 'works' && ![null, 'works'].includes(outcomeOf(view)),
);

export const statelessOnly = inStateless({
  ...noHandshake,
  topic: 'stateless-only',
  find: ({ evidence: { eras } }) => eras.handshake !== 'works' && eras.handshake !== null,
});

export const statelessListFails = inStateless(found('modern-list-fails'));
export const statelessListInvalid = inStateless(found('modern-result-invalid'));
export const toolsUndeclared = inStateless(found('discover-omits-tools'));
/** With a handshake to fall back on, a strict client loses nothing. */
export const malformedDiscovery = inStateless(
  found('discover-result-invalid', ({ evidence }) => evidence.eras.handshake !== 'works'),
);

function probeGets(topic: string, problem: string, outcome: EraOutcome): Condition {
  const fix = 'Refuse unknown methods at once, with a 4xx or a JSON-RPC error.';
  return condition(topic, problem, fix, ({ client, evidence: { discover, eras }, result }) => {
    const probes = client.stateless === 'preferred' || client.stateless === 'unknown';
    return probes && result.transport === 'streamable-http' && (discover ?? eras.stateless) === outcome;
  });
}

export const probeServerError = probeGets('probe-5xx', 'A 2026-07-28 request gets a server error.', 'server-error');
export const probeUnanswered = probeGets('probe-silent', 'A 2026-07-28 request gets no answer.', 'silent');

export const legacySse = condition(
  'legacy-sse',
  'The server speaks only the older HTTP+SSE transport.',
  'Offer Streamable HTTP.',
  ({ result }) => result.transport === 'sse',
);

export const maybeLegacySse = condition(
  'legacy-sse',
  'Behind its sign-in, the server seems to speak only the older HTTP+SSE transport.',
  'Use its Streamable HTTP URL, which usually ends in /mcp.',
  (view) => view.result.status === 'auth_required' && usesLegacySse(view),
);

/** The server turns away a client that offers this revision, or answers it with a newer one. */
export function insistsOnOtherThan(offered: string): Condition {
  return inHandshake(
    condition(
      'revision',
      `initialize does not take an offer of ${offered}.`,
      'Answer with the offered revision if the server has it, and otherwise with the newest older one.',
      ({ evidence: { handshake, olderOffer }, has }) => {
        if (!handshake) return false;
        // After a step down, only what was offered last is known to be taken.
        if (has('no-version-negotiation') && handshake.offered < offered) return true;
        return handshake.answered > offered && (olderOffer === 'newer' || olderOffer === 'refused');
      },
    ),
  );
}

function greetingUnsound(takesLists: boolean): Condition {
  return inHandshake({
    ...found('initialize-result-invalid'),
    find({ evidence: { greeting } }) {
      const detail = greeting && initializeResultFault(greeting, takesLists);
      return detail ? { detail } : null;
    },
  });
}

export const malformedGreeting = greetingUnsound(false);
/** Version 1 of the TypeScript SDK lets `[]`, which PHP writes for `{}`, pass in some places. */
export const malformedGreetingBeyondLists = greetingUnsound(true);

export const refusesLatestHandshake = insistsOnOtherThan('2025-11-25');
export const demandsVersionHeader = inHandshake(found('version-header-required'));
export const notificationRefused = inHandshake(found('initialized-rejected'));
export const sessionLost = inHandshake(found('session-lost', ({ result }) => result.toolCount !== null));
export const wrongContentType = found('wrong-content-type');
export const repeatedContentType = found('content-type-repeated');
export const resultWith202 = found('reply-with-202');
export const idZeroRefused = inHandshake(found('id-zero-refused'));
export const extraMembers = found('reply-extra-members');
export const byteOrderMark = found('reply-byte-order-mark');
export const batchedReply = found('reply-batched');
export const wrappedInStream = found('stream-message-wrapped');
export const eventUnterminated = found('sse-event-unterminated');

export const notificationGets200 = inHandshake(
  condition(
    'notification-200',
    'notifications/initialized gets 200 instead of 202.',
    'Answer notifications with 202 and no body.',
    ({ evidence }) => evidence.notificationStatus === 200,
  ),
);

export const noToolsCapability = condition(
  'no-tools',
  'The server declares no tools capability.',
  'Declare "capabilities": { "tools": {} } if it has tools.',
  ({ result }) => result.status === 'up' && result.toolCount === null,
);

export const nullCursor = found('cursor-null', ({ client, pages }) => !client.firstPageOnly || pages.length <= 1);
export const malformedListMeta = found('list-meta-invalid');
export const emptyCursorRefused = found('cursor-empty-refused');
export const cursorLoop = found('cursor-loop');
export const emptyCursorAsEnd = found('cursor-empty-loop');

export const laterPages = condition(
  'pages',
  'The tool list has more than one page.',
  'Return every tool on one page.',
  ({ listed, pages }) => pages.length > 1 && naming(listed.slice(pages[0])),
);

export function morePagesThan(most: number): Condition {
  return condition(
    'pages',
    `The tool list has over ${most} pages.`,
    'Use larger pages.',
    ({ pages }) => pages.length > most,
  );
}
