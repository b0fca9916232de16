import type { Opening } from '../probe/openings/opening.ts';
import { type Era, STATELESS_REVISION } from '../probe/vocabulary.ts';
import type { ClientId } from './vocabulary.ts';

/** What a client on Node's `fetch` and the TypeScript SDK sends, unless it adds to it. */
export const TYPESCRIPT_SDK_OPENING: Opening = {
  revision: '2025-11-25',
  capabilities: {},
  ids: [0, 1],
  acceptEncoding: 'gzip, deflate',
  decodes: ['gzip', 'deflate', 'br'],
  getStream: 'always',
};

/** For a client of which little is public: beyond what is known of it, this asks nothing of a server. */
export const MINIMAL_OPENING: Opening = {
  ...TYPESCRIPT_SDK_OPENING,
  ids: [1, 2],
  getStream: 'never',
  keepsFirstSessionId: true,
};

export const MCP_APPS = { extensions: { 'io.modelcontextprotocol/ui': { mimeTypes: ['text/html;profile=mcp-app'] } } };

/** The same client in 2026-07-28. `ids` are those of `server/discover` and `tools/list`. */
export function inStatelessEra(opening: Opening, ids: Opening['ids']): Opening {
  return { ...opening, revision: STATELESS_REVISION, ids, getStream: 'never' };
}

/** The key of an opening in a probe's settings, and of its outcome in the evidence. */
export function openingKey(client: ClientId, era: Era): string {
  return era === 'stateless' ? `${client}/${STATELESS_REVISION}` : client;
}
