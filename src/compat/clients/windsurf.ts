import { type Client, cite, doc, inferredFrom, secondHand } from '../client.ts';
import * as auth from '../conditions/authorization.ts';
import * as protocol from '../conditions/protocol.ts';
import * as tools from '../conditions/tools.ts';
import { MINIMAL_OPENING } from '../openings.ts';
import { ENV_HEADERS, jsonSetup, tokenHint } from '../setup.ts';

const DOCS = doc('2026-09-27', 'docs.windsurf.com/windsurf/cascade/mcp');

export const windsurf: Client = {
  id: 'windsurf',
  name: 'Windsurf',
  version: 'Cascade, 2026-09',
  stateless: 'unknown',
  oauth: { cimd: false },
  basis: DOCS,
  openings: { source: inferredFrom(DOCS), handshake: MINIMAL_OPENING },
  rules: [
    ...cite(
      DOCS,
      ['ws-transport', protocol.legacySse, 'fine'],
      [
        'ws-oauth',
        [auth.dynamicRegistration, auth.noRegistration],
        'unknown',
        'has OAuth, but how it gets a client id is not known',
      ],
      ['ws-count', tools.moreToolsThan(100), 'tool', 'uses 100 across all its servers'],
    ),
    ...cite(secondHand('2026-09', 'docs.sevalla.com/quick-starts/coding-agents/windsurf'), [
      'ws-token',
      auth.tokenOnly,
      'setup',
      'takes one in a header',
    ]),
  ],
  setup(connection) {
    const entry = { serverUrl: connection.url, ...(connection.route === 'token' && { headers: ENV_HEADERS }) };
    return jsonSetup(
      { mcpServers: { [connection.name]: entry } },
      'Add it to ~/.codeium/windsurf/mcp_config.json.',
      tokenHint(connection),
    );
  },
  stdioSetup: ({ name, ...entry }) =>
    jsonSetup({ mcpServers: { [name]: entry } }, 'Add it to ~/.codeium/windsurf/mcp_config.json.'),
};
