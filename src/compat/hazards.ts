import { type Client, cite, doc, notIn, type Rule } from './client.ts';
import * as signIn from './conditions/authorization.ts';
import { type Condition, onlyIf } from './conditions/condition.ts';
import * as protocol from './conditions/protocol.ts';
import * as reach from './conditions/reach.ts';
import * as schemas from './conditions/schemas.ts';
import * as tools from './conditions/tools.ts';
import { GAP_PREFIX } from './vocabulary.ts';

const SPECIFICATION = doc('2026-07-28', 'The check, read by the MCP specification');

/** What holds for every client. */
export const COMMON_RULES: readonly Rule[] = cite(
  SPECIFICATION,
  ['down', reach.down, 'server', 'cannot connect'],
  ['list-fails', protocol.listFails, 'server'],
  ['login-page', signIn.loginPage, 'sign-in'],
  ['event-unterminated', protocol.eventUnterminated, 'server', 'waits in vain'],
  ['cut-short', reach.cutShort, 'unknown', 'could not be judged'],
  ['handshake-untried', protocol.handshakeUntried, 'unknown', 'could not be judged'],
  ['sign-in-unread', signIn.metadataUnreachable, 'unknown', 'could not be judged'],
  ['tools-unseen', signIn.toolsUnseen, 'note', ''],
  ['listing-open', signIn.listingOpen, 'note', ''],
  ['no-tools', protocol.noToolsCapability, 'note', ''],
  ['query', reach.hiddenQuery, 'note', ''],
);

/** What troubles a client that hands tools to a model. An SDK hands them to its caller. */
export const MODEL_LIMITS: readonly Condition[] = [
  tools.moreToolsThan(128),
  tools.longName,
  tools.unusualName,
  tools.duplicateName,
  schemas.rootCombinator,
  schemas.noProperties,
  schemas.unusualPropertyName,
  schemas.arrayWithoutItems,
  schemas.tupleItems,
  schemas.inputReference,
];

/** What is known to stop some client. For a client with no rule on one of these, the answer is unknown. */
const HAZARDS: readonly Condition[] = [
  reach.redirectToOtherOrigin,
  reach.redirectDropsPost,
  protocol.legacySse,
  protocol.noHandshake,
  protocol.statelessListFails,
  protocol.statelessListInvalid,
  protocol.malformedDiscovery,
  protocol.toolsUndeclared,
  protocol.probeServerError,
  protocol.probeUnanswered,
  protocol.refusesLatestHandshake,
  protocol.demandsVersionHeader,
  protocol.notificationRefused,
  protocol.malformedGreeting,
  protocol.sessionLost,
  protocol.wrongContentType,
  protocol.repeatedContentType,
  protocol.resultWith202,
  protocol.idZeroRefused,
  protocol.extraMembers,
  protocol.byteOrderMark,
  protocol.batchedReply,
  protocol.wrappedInStream,
  protocol.nullCursor,
  protocol.malformedListMeta,
  protocol.laterPageFails,
  protocol.cursorLoop,
  onlyIf(({ client }) => !client.firstPageOnly, protocol.emptyCursorAsEnd),
  onlyIf(({ client }) => !client.firstPageOnly, protocol.emptyCursorRefused),
  protocol.laterPages,
  signIn.tokenOnly,
  signIn.noRegistration,
  signIn.challengeNot401,
  signIn.unreadablePointer(/resource_metadata=/),
  signIn.deadPointer,
  signIn.noResourceMetadata,
  signIn.resourceMalformed,
  signIn.noServerMetadata,
  signIn.privateEndpoints,
  signIn.plainEndpoints,
  signIn.resourceNotExact,
  signIn.issuerNotExact,
  signIn.pkceUnstated,
  signIn.pkceWithoutS256,
  signIn.machineGrantsOnly,
  signIn.metadataBehindHtml,
  signIn.metadataIncomplete,
  ...MODEL_LIMITS,
  tools.malformedField,
  schemas.rootNotObject,
  schemas.malformedRoot,
  schemas.booleanProperty,
  schemas.invalidAs2020,
  schemas.outputNotObject,
  schemas.outputNotCompiling,
  schemas.invalidHeaderParameter,
];

/** One rule for each hazard that the client's own rules pass over. */
export function gapsOf(client: Client): Rule[] {
  const covered = new Set(client.rules.flatMap(({ when }) => when.map(({ topic }) => topic)));
  return HAZARDS.filter(({ topic }) => !covered.has(topic)).flatMap((hazard) =>
    cite(notIn(client.basis), [GAP_PREFIX + hazard.topic, hazard, 'unknown']),
  );
}
