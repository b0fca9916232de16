import { initializeResultFault } from '../../probe/message-validators.ts';
import type { EraOutcome } from '../../probe/observation.ts';
import { type ClientView, usesLegacySse } from '../view.ts';
import { type Condition, condition, fromFinding, inHandshake, inStateless, matchTools } from './condition.ts';
import { checkError, stoppedEarly } from './reach.ts';

const outcomeOf = ({ evidence, era }: ClientView): EraOutcome | null => evidence.eras[era];
const wasReached = ({ result }: ClientView): boolean => result.status === 'up' || result.status === 'degraded';
const passesUnknownRevision = ({ client, evidence }: ClientView): boolean =>
  Boolean(client.acceptsAnyRevision && evidence.unknownRevision);
const isUnread = (view: ClientView): boolean =>
  view.result.status === 'degraded' &&
  view.result.toolCount === null &&
  !stoppedEarly(view) &&
  !passesUnknownRevision(view) &&
  !view.opening?.skippedTools &&
  outcomeOf(view) !== 'works' &&
  view.evidence.eras.stateless !== 'works';

/** The client's era was not tried, while the other one was. */
function isUntried(view: ClientView): boolean {
  return (
    wasReached(view) && view.era === 'handshake' && outcomeOf(view) === null && view.result.protocolVersion !== null
  );
}

export const handshakeUntried = condition(
  'handshake-untried',
  'The check used 2026-07-28 and did not try the initialize handshake.',
  'Run connect, which tries both. If this is its answer, see the findings of the check.',
  isUntried,
);

export const listFails = condition(
  'list-fails',
  'The server speaks MCP, but does not give its tools.',
  'See the error and the findings of the check.',
  (view) => isUnread(view) && !isUntried(view) && view.pages.length === 0 && checkError(view),
);

export const unknownRevision = condition(
  'unknown-revision',
  'The server answers initialize with a revision that MCP does not define.',
  'Answer with the offered revision if you support it, and otherwise with the newest that you do.',
  passesUnknownRevision,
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
    view.era === 'handshake' &&
    view.evidence.eras.stateless === 'works' &&
    ![null, 'works'].includes(outcomeOf(view)) &&
    !passesUnknownRevision(view),
);

export const statelessOnly = inStateless({
  ...noHandshake,
  topic: 'stateless-only',
  find: ({ evidence: { eras } }) => eras.handshake !== 'works' && eras.handshake !== null,
});

export const statelessListFails = inStateless(fromFinding('modern-list-fails'));
export const statelessListInvalid = inStateless(fromFinding('modern-result-invalid'));
export const toolsUndeclared = inStateless(fromFinding('discover-omits-tools'));
/** With a handshake to fall back on, a strict client loses nothing. */
export const malformedDiscovery = inStateless(
  fromFinding('discover-result-invalid', ({ evidence }) => evidence.eras.handshake !== 'works'),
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
  'The server requires authorization, and seems to speak only the older HTTP+SSE transport.',
  'Use its Streamable HTTP URL, which usually ends in /mcp.',
  (view) => view.result.status === 'auth_required' && usesLegacySse(view),
);

function invalidInitializeResult(allowsArrays: boolean): Condition {
  return inHandshake({
    ...fromFinding('initialize-result-invalid'),
    find({ evidence: { greeting: initializeResult } }) {
      const detail = initializeResult && initializeResultFault(initializeResult, allowsArrays);
      return detail ? { detail } : null;
    },
  });
}

export const malformedInitializeResult = invalidInitializeResult(false);
/** Version 1 of the TypeScript SDK lets `[]`, which PHP writes for `{}`, pass in some places. */
export const malformedInitializeResultAllowingArrays = invalidInitializeResult(true);

export const refusesLatestHandshake = inHandshake(
  condition(
    'revision',
    'initialize does not take an offer of 2025-11-25.',
    'Answer with the offered revision if the server has it, and otherwise with the newest older one.',
    ({ has }) => has('no-version-negotiation'),
  ),
);
export const demandsVersionHeader = inHandshake(fromFinding('version-header-required'));
export const notificationRefused = inHandshake(fromFinding('initialized-rejected'));
export const sessionLost = inHandshake(fromFinding('session-lost', ({ result }) => result.toolCount !== null));
export const wrongContentType = fromFinding('wrong-content-type');
export const repeatedContentType = fromFinding('content-type-repeated');
export const resultWith202 = fromFinding('reply-with-202');
export const idZeroRefused = inHandshake(fromFinding('id-zero-refused'));
export const extraMembers = fromFinding('reply-extra-members');
export const byteOrderMark = fromFinding('reply-byte-order-mark');
export const batchedReply = fromFinding('reply-batched');
export const wrappedInStream = fromFinding('stream-message-wrapped');
export const eventUnterminated = fromFinding('sse-event-unterminated');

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

export const nullCursor = fromFinding('cursor-null', ({ client, pages }) => !client.firstPageOnly || pages.length <= 1);
export const malformedListMeta = fromFinding('list-meta-invalid');
export const emptyCursorRefused = fromFinding('cursor-empty-refused');
export const cursorLoop = fromFinding('cursor-loop');
export const emptyCursorAsEnd = fromFinding('cursor-empty-loop');

export const laterPages = condition(
  'pages',
  'The tool list has more than one page.',
  'Return every tool on one page.',
  ({ listed, pages }) => pages.length > 1 && matchTools(listed.slice(pages[0])),
);

export function morePagesThan(max: number): Condition {
  return condition(
    'pages',
    `The tool list has over ${max} pages.`,
    'Use larger pages.',
    ({ pages }) => pages.length > max,
  );
}
