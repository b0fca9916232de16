import { createParser } from 'eventsource-parser';
import { isObject, type Json, parseOrUndefined } from '../../base/json.ts';
import type { Exchange } from '../../net/exchange.ts';
import type { HeaderMap } from '../../net/network.ts';
import { Failure } from '../failure.ts';
import { label } from '../findings/catalogue.ts';
import type { ProbeContext, ProbeTarget } from '../observation.ts';
import { HttpLink } from '../transports/http-link.ts';
import { withHttpLink } from '../with-http-link.ts';
import type { Opening } from './opening.ts';
import { type HttpFacts, type OpeningToSend, type Replay, replay } from './replay.ts';

/** The limit of Node's `fetch`, and so of the clients that are built on it. */
const MAX_HEADER_BYTES = 16 * 1024;
/** A longer event is taken for the answer itself, so that a large list is not parsed twice. */
const MAX_STRAY_LENGTH = 16 * 1024;

const sizeOf = (headers: HeaderMap): number =>
  Object.entries(headers).reduce((size, [name, value]) => size + name.length + value.length, 0);

/** Makes reading the stream fail if its first reply has another id than the request. */
function refuseStrayReply(reply: Exchange, requestId: Json): void {
  const decoder = new TextDecoder();
  let isAnswered = false;
  const parser = createParser({
    onEvent({ data }) {
      isAnswered ||= data.length > MAX_STRAY_LENGTH;
      const message = isAnswered ? null : parseOrUndefined(data);
      if (!isObject(message) || !('result' in message || 'error' in message)) return;
      isAnswered = String(message.id) === String(requestId);
      if (!isAnswered) throw new Failure('mcp_protocol_error', "The stream's first reply has another request's id.");
    },
  });
  const read = reply.read.bind(reply);
  reply.read = (onChunk) =>
    read((chunk) => {
      if (!isAnswered) parser.feed(decoder.decode(chunk, { stream: true }));
      return onChunk(chunk);
    });
}

/** Sends HTTP requests with one client's headers, and notes what in the replies would trouble a client. */
class OpeningLink extends HttpLink {
  private sessionId: string | undefined;
  lastReply: Exchange | undefined;
  readonly facts: HttpFacts = {};

  constructor(
    private readonly opening: Opening,
    ...parts: ConstructorParameters<typeof HttpLink>
  ) {
    super(...parts);
  }

  override async send(request: Parameters<HttpLink['send']>[0]): Promise<Exchange> {
    const { accept, acceptEncoding } = this.opening;
    const { method, headers } = request;
    headers['accept-encoding'] = acceptEncoding;
    if (accept && method === 'POST') headers.accept = accept;
    if (this.sessionId && method !== 'DELETE') headers['mcp-session-id'] = this.sessionId;
    if (headers['last-event-id']) {
      await this.lastReply?.text().catch(() => {
        this.facts.resumedAfterBreak = true;
      });
    }
    const reply = await super.send(request);
    if (method === 'DELETE' && reply.status < 300) this.facts.leftSessionOpen = false;
    if (method === 'POST') this.inspect(reply, request.body);
    return reply;
  }

  private trackSession(id: string | undefined): void {
    if (!id || id === this.sessionId) return;
    if (this.sessionId) this.facts.changedSessionId = true;
    else this.facts.leftSessionOpen = true;
    if (!this.sessionId || !this.opening.keepsFirstSessionId) this.sessionId = id;
  }

  private inspect(reply: Exchange, body = '{}'): void {
    const { decodes, takesFirstReply } = this.opening;
    this.lastReply = reply;
    this.trackSession(reply.headers['mcp-session-id']);
    if (takesFirstReply && reply.status === 200 && reply.contentType === 'text/event-stream')
      refuseStrayReply(reply, JSON.parse(body).id);
    if (reply.hadContinue) this.state.addFinding('unasked-continue');
    if (sizeOf(reply.headers) > MAX_HEADER_BYTES) this.state.addFinding('headers-too-large');
    const codings = reply.headers['content-encoding']?.toLowerCase().split(/\s*,\s*/) ?? [];
    const undecodable = codings.find((coding) => /^(gzip|deflate|br|zstd)$/.test(coding) && !decodes.includes(coding));
    if (undecodable && reply.status === 200) {
      this.client.release(reply);
      throw new Failure(
        'mcp_protocol_error',
        `The reply is encoded with ${label(undecodable)}, which was not asked for.`,
      );
    }
  }

  /** Opens the stream for the server's own messages and leaves it open, as a client does while it lists. */
  async openGetStream(revision: string | null): Promise<void> {
    const { getStream } = this.opening;
    if (getStream === 'never' || (getStream === 'with-session' && !this.sessionId)) return;
    const headers: HeaderMap = { accept: 'text/event-stream', ...(revision && { 'mcp-protocol-version': revision }) };
    const reply = await this.send({ method: 'GET', headers, occupancy: 'lasting' });
    reply.ignoreRest();
    if (reply.status === 405 || reply.status === 429) return;
    if (reply.status >= 300) this.state.addFinding('get-refused', `It gets HTTP ${reply.status}.`);
    else if (reply.contentType !== 'text/event-stream') this.state.addFinding('get-not-a-stream');
  }
}

export async function replayOverHttp(
  target: ProbeTarget,
  context: ProbeContext,
  opening: OpeningToSend,
  isLegacySse: boolean,
): Promise<Replay> {
  const [outcome, { facts }] = await withHttpLink(
    target,
    context,
    (...parts) => new OpeningLink(opening, ...parts),
    async (link) => {
      const channels = isLegacySse ? { open: () => link.openEventStream() } : link;
      return [await replay(link.state, channels, opening), link] as const;
    },
  );
  // Only now is it known whether the session was closed.
  return { ...outcome, ...facts };
}
