import { type Client, cite, doc, inferredFrom, type Rule } from './client.ts';
import * as auth from './conditions/authorization.ts';
import { type Condition, onlyIf } from './conditions/condition.ts';
import * as openings from './conditions/openings.ts';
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
  ['login-page', auth.loginPage, 'sign-in'],
  ['event-unterminated', protocol.eventUnterminated, 'server', 'waits in vain'],
  ['cut-short', reach.checkStoppedEarly, 'unknown', 'could not be judged'],
  ['handshake-untried', protocol.handshakeUntried, 'unknown', 'could not be judged'],
  ['sign-in-unread', auth.metadataUnreachable, 'unknown', 'could not be judged'],
  ['opening-untried', openings.openingUntried, 'unknown', ''],
  ['tools-unseen', auth.toolsBehindAuth, 'unknown', ''],
  ['listing-open', auth.listingOpen, 'note', ''],
  ['no-tools', protocol.noToolsCapability, 'note', ''],
  ['query', reach.hiddenQuery, 'note', ''],
);

/** Limits of clients that pass tools to a model. They do not apply to an SDK, which passes tools to its caller. */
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
const KNOWN_PROBLEMS: readonly Condition[] = [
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
  protocol.notificationRefused,
  protocol.malformedInitializeResult,
  protocol.sessionLost,
  protocol.wrongContentType,
  protocol.repeatedContentType,
  protocol.resultWith202,
  protocol.extraMembers,
  protocol.byteOrderMark,
  protocol.batchedReply,
  protocol.wrappedInStream,
  openings.headersTooLarge,
  openings.unaskedContinue,
  openings.notificationUnended,
  protocol.nullCursor,
  protocol.malformedListMeta,
  protocol.laterPageFails,
  protocol.cursorLoop,
  onlyIf(({ client }) => !client.firstPageOnly, protocol.emptyCursorAsEnd),
  onlyIf(({ client }) => !client.firstPageOnly, protocol.emptyCursorRefused),
  protocol.laterPages,
  auth.tokenOnly,
  auth.noRegistration,
  auth.challengeNot401,
  auth.unreadableMetadataUrl(/resource_metadata=/),
  auth.brokenMetadataUrl,
  auth.noResourceMetadata,
  auth.resourceMalformed,
  auth.noServerMetadata,
  auth.privateEndpoints,
  auth.insecureEndpoints,
  auth.resourceNotExact,
  auth.issuerNotExact,
  auth.pkceUnstated,
  auth.pkceWithoutS256,
  auth.machineGrantsOnly,
  auth.metadataBehindHtml,
  auth.metadataBehindError,
  auth.metadataIncomplete,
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

/** An `unknown` rule for each known problem that the client's own rules do not cover. */
export function unknownRulesFor(client: Client): Rule[] {
  const covered = new Set(client.rules.flatMap(({ when }) => when.map(({ topic }) => topic)));
  return KNOWN_PROBLEMS.filter(({ topic }) => !covered.has(topic)).flatMap((problem) =>
    cite(inferredFrom(client.basis), [GAP_PREFIX + problem.topic, problem, 'unknown']),
  );
}

export function openingRulesFor({ openings: { source } }: Client): Rule[] {
  return cite(source, ['opening', openings.openingRefused, 'server', 'cannot connect']);
}
