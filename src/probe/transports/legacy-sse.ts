import { droppedError } from '../../net/http-client.ts';
import type { HeaderMap } from '../../net/network.ts';
import { Failure, Refusal } from '../failure.ts';
import type { Channel, RpcRequest } from './channel.ts';
import { DuplexChannel } from './duplex-channel.ts';
import { readEvents } from './event-stream.ts';
import type { HttpEndpoint } from './http-endpoint.ts';
import { readRefusal } from './http-reply.ts';

function readEndpoint(data: string, stream: URL): URL {
  const url = URL.parse(data.trim(), stream.href);
  if (url?.origin === stream.origin) return url;
  throw new Failure('mcp_protocol_error', 'The endpoint event does not name a URL at this origin.', {
    status: 'down',
    finding: 'sse-endpoint-cross-origin',
  });
}

/** Opens the HTTP+SSE transport of 2024-11-05. Its session ends when the stream is closed. */
export async function openLegacySse(http: HttpEndpoint): Promise<Channel> {
  const { state } = http;
  const stream = await http.send({ method: 'GET', headers: { accept: 'text/event-stream' }, occupancy: 'lasting' });
  if (stream.status >= 300) throw await readRefusal(state, stream, 'http');
  if (stream.contentType !== 'text/event-stream') throw await readRefusal(state, stream, 'not-mcp');

  let endpoint: URL | undefined;
  const post = async (body: string, call: RpcRequest | null): Promise<void> => {
    const headers: HeaderMap = { 'content-type': 'application/json' };
    if (call?.revision) headers['mcp-protocol-version'] = call.revision;
    const reply = await http.send({ method: 'POST', url: endpoint, headers, body, once: call?.once });
    // Later messages go straight to where a redirect led, since a call follows none.
    endpoint = http.messageUrl = reply.url;
    if (reply.status >= 300) throw await readRefusal(state, reply, 'http');
    http.client.release(reply);
  };
  const channel = new DuplexChannel(state, 'sse', post);

  return new Promise((resolve, reject) => {
    readEvents(state, stream, (event) => {
      if (event.event === 'endpoint' && !endpoint) {
        endpoint = readEndpoint(event.data, stream.url);
        // An earlier POST that still hangs must not take the slot that our messages need.
        if (!state.era && http.isHostAtLimit()) http.client.drop(({ method }) => method === 'POST');
        resolve(channel);
      } else if (endpoint && (event.event ?? 'message') === 'message') channel.receive(event.data);
      return false;
    })
      .then(() => {
        throw endpoint ? droppedError() : new Refusal('not-mcp');
      })
      .catch((error) => {
        reject(error);
        channel.fail(error);
      });
  });
}
