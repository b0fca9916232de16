import { isObject, type JsonObject } from '../../base/json.ts';
import { isTool, type Tool } from '../../drift/tool-list.ts';
import type { Exchange } from '../../net/exchange.ts';
import { PRODUCT_NAME } from '../../net/identity.ts';
import { CLIENT_INFO, statelessMeta } from '../client.ts';
import { Failure, Refusal } from '../failure.ts';
import type { ProbeState } from '../probe-state.ts';
import { failureFor } from '../refusals.ts';
import type { Finding } from '../result.ts';
import { asFailure } from '../to-observation.ts';
import type { Channel, RpcResponse } from '../transports/channel.ts';
import { eraOf, STATELESS_REVISION } from '../vocabulary.ts';
import type { Opening } from './opening.ts';

const OWN_WORDS = { title: PRODUCT_NAME, description: 'Checks MCP servers' };
/**
 * How much longer than `initialize` took we wait for what may rightly never come, such as the headers of the GET
 * stream, which many servers send only with its first event.
 */
const GRACE_MS = 50;
/** The empty body of a 202 can come in a later packet than its headers. */
const BODY_WAIT_MS = 450;

/** What only an opening over HTTP can show. */
export interface HttpFacts {
  changedSessionId?: boolean;
  /** The server opened a session, and did not accept its DELETE. */
  leftSessionOpen?: boolean;
  resumedAfterBreak?: boolean;
}

/** What one opening came to. */
export interface Replay extends HttpFacts {
  failure: { step: string; cause: Failure } | null;
  findings: Finding[];
  /** The first page. */
  tools: Tool[];
  skippedTools?: boolean;
}

/** An opening, with the first pages that the openings of one check share, so that each distinct reply is parsed once. */
export interface OpeningToSend extends Opening {
  /** By era and request id, which are part of a reply's text. */
  replies: Map<string, RpcResponse>;
}

export interface ReplayLink {
  open(): Channel | Promise<Channel>;
  /** Absent on transports that have no such stream. */
  openGetStream?(revision: string | null): Promise<void>;
  /** To the latest POST. */
  lastReply?: Exchange;
}

function clientInfoOf({ clientInfoFields = [] }: Opening): JsonObject {
  return { ...CLIENT_INFO, ...Object.fromEntries(clientInfoFields.map((field) => [field, OWN_WORDS[field]])) };
}

/** Sends one client's opening in a session of its own, under our own name. */
export async function replay(state: ProbeState, link: ReplayLink, opening: OpeningToSend): Promise<Replay> {
  const { capabilities, ids, listParams, replies } = opening;
  const clientInfo = clientInfoOf(opening);
  let step = opening.revision === STATELESS_REVISION ? 'server/discover' : 'initialize';
  let skippedTools = false;

  async function listTools(
    channel: Channel,
    opened: JsonObject,
    revision: string | null,
    params = listParams,
  ): Promise<Tool[]> {
    if (!isObject(opened.capabilities)) throw new Refusal('malformed');
    if (!opened.capabilities.tools) return [];
    step = 'tools/list';
    const key = `${eraOf(opening.revision)} ${ids[1]}`;
    const known = replies.get(key);
    const reply = await channel.request({ method: step, id: ids[1], params, revision, knownDigest: known?.digest });
    // This finding shows only when a reply is parsed.
    if (!known && !state.findings.has('reply-extra-members')) replies.set(key, reply);
    const { tools: entries } = (reply.digest === known?.digest ? known : reply).result();
    if (!Array.isArray(entries)) throw new Refusal('malformed');
    const tools = entries.filter(isTool);
    skippedTools = tools.length < entries.length;
    if (skippedTools && (!opening.skipsNamelessTools || tools.length === 0)) throw new Refusal('malformed');
    return tools;
  }

  async function openStateless(channel: Channel): Promise<Tool[]> {
    const { revision } = opening;
    const _meta = { ...statelessMeta(capabilities), 'io.modelcontextprotocol/clientInfo': clientInfo };
    const discovered = await channel.request({ method: step, id: ids[0], params: { _meta }, revision });
    return listTools(channel, discovered.result(), revision, { _meta });
  }

  async function openHandshake(channel: Channel): Promise<Tool[]> {
    const params = { protocolVersion: opening.revision, capabilities, clientInfo };
    const initialized = (await channel.request({ method: step, id: ids[0], params, revision: null })).result();
    const graceMs = state.deadline.elapsed() + GRACE_MS;
    if (typeof initialized.protocolVersion !== 'string') throw new Refusal('malformed');
    const revision = opening.omitsVersionHeader ? null : initialized.protocolVersion;
    step = 'notifications/initialized';
    // Some clients carry on after a refusal, so the rules judge it.
    await channel.notify({ method: step, revision }).catch((error) => {
      if (!(error instanceof Refusal)) throw error;
      state.addFinding('initialized-rejected');
    });
    if (link.lastReply && (await state.waitUpTo(link.lastReply.over, graceMs + BODY_WAIT_MS)) === null)
      state.addFinding('notification-unended');
    const stream = link.openGetStream?.(revision).catch(() => {});
    const tools = await listTools(channel, initialized, revision);
    if (stream) await state.waitUpTo(stream, graceMs);
    return tools;
  }

  state.clientCapabilities = capabilities;
  const outcome = await Promise.resolve(link.open())
    .then(opening.revision === STATELESS_REVISION ? openStateless : openHandshake)
    .catch((error) => asFailure(error instanceof Refusal ? failureFor(error, step) : error));
  const findings = [...state.findings.values()];
  return outcome instanceof Failure
    ? { failure: { step, cause: outcome }, findings, tools: [] }
    : { failure: null, findings, tools: outcome, skippedTools };
}
