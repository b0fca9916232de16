import type { Exchange } from '../../net/exchange.ts';
import type { HeaderMap } from '../../net/network.ts';
import { Failure } from '../failure.ts';
import { label } from '../findings/catalogue.ts';
import type { ProbeContext, ProbeTarget } from '../observation.ts';
import { HttpLink } from '../transports/http-link.ts';
import { withHttpLink } from '../with-http-link.ts';
import type { Opening } from './opening.ts';
import { type Replay, replay } from './replay.ts';

/** The limit of Node's `fetch`, and so of the clients that are built on it. */
const MAX_HEADER_BYTES = 16 * 1024;

const sizeOf = (headers: HeaderMap): number =>
  Object.entries(headers).reduce((size, [name, value]) => size + name.length + value.length, 0);

/** Sends HTTP requests with one client's headers, and notes what in the replies would trouble a client. */
class OpeningLink extends HttpLink {
  private sessionId: string | undefined;
  lastReply: Exchange | undefined;

  constructor(
    private readonly opening: Opening,
    ...parts: ConstructorParameters<typeof HttpLink>
  ) {
    super(...parts);
  }

  override async send(request: Parameters<HttpLink['send']>[0]): Promise<Exchange> {
    const { accept, acceptEncoding, decodes, keepsFirstSessionId } = this.opening;
    const { method, headers } = request;
    headers['accept-encoding'] = acceptEncoding;
    if (accept && method === 'POST') headers.accept = accept;
    if (this.sessionId && method !== 'DELETE') headers['mcp-session-id'] = this.sessionId;
    const reply = await super.send(request);
    if (method !== 'POST') return reply;

    this.lastReply = reply;
    if (!this.sessionId || !keepsFirstSessionId) this.sessionId = reply.headers['mcp-session-id'] ?? this.sessionId;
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
    return reply;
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

export function replayOverHttp(
  target: ProbeTarget,
  context: ProbeContext,
  opening: Opening,
  isLegacySse: boolean,
): Promise<Replay> {
  const work = (link: OpeningLink): Promise<Replay> =>
    replay(link.state, isLegacySse ? { open: () => link.openEventStream() } : link, opening);
  return withHttpLink(target, context, (...parts) => new OpeningLink(opening, ...parts), work);
}
