import { type Client, cite, doc, report, secondHand } from '../client.ts';
import * as auth from '../conditions/authorization.ts';
import * as openings from '../conditions/openings.ts';
import * as protocol from '../conditions/protocol.ts';
import * as schemas from '../conditions/schemas.ts';
import * as tools from '../conditions/tools.ts';
import { MCP_APPS, TYPESCRIPT_SDK_OPENING } from '../openings.ts';
import { CLIENT_ID, callbackHint, ENV_HEADERS, jsonSetup, tokenHint } from '../setup.ts';

const DOCS = doc('2026-08', 'cursor.com/docs/mcp');

export const cursor: Client = {
  id: 'cursor',
  name: 'Cursor',
  version: '2026-08',
  stateless: 'unknown',
  oauth: { cimd: false },
  basis: DOCS,
  openings: {
    source: secondHand('2026-08-22', "MCPJam/inspector's host profile"),
    handshake: {
      ...TYPESCRIPT_SDK_OPENING,
      capabilities: { ...MCP_APPS, elicitation: { form: {} }, roots: { listChanged: false } },
    },
  },
  rules: [
    ...cite(
      DOCS,
      ['cu-transport', protocol.legacySse, 'fine'],
      ['cu-token', auth.tokenOnly, 'setup'],
      ['cu-client-id', auth.noRegistration, 'setup'],
    ),
    ...cite(secondHand('2026-08-22', "MCPJam/inspector's host profile"), [
      'cu-revision',
      [protocol.probeServerError, protocol.probeUnanswered],
      'fine',
      'opens with the handshake',
    ]),
    ...cite(report('2026-07-31', 'punkpeye/mcp-proxy#62, cap-js/mcp#36'), [
      'cu-get',
      openings.getRefused,
      'server',
      'disconnects',
    ]),
    ...cite(
      report('2026-08-21', 'hyperdxio/hyperdx#2967'),
      ['cu-enum', schemas.nonStringEnum, 'unknown', 'is reported to fail the whole request with a Gemini model'],
      ['cu-tuple', schemas.tupleItems, 'unknown', 'is reported to fail the whole request with some models'],
    ),
    ...cite(report('2026-02-27', 'ComposioHQ/composio#2788'), [
      'cu-name',
      tools.namesLongerThan(59, (server) => server),
      'tool',
    ]),
    ...cite(
      report('2025-09', 'Snowflake-Labs/mcp#77'),
      ['cu-count', tools.moreToolsThan(80), 'unknown', 'was reported to warn of that in 2025; today is not known'],
      ['cu-count-40', tools.moreToolsThan(40), 'lifted', 'once warned of that'],
    ),
    ...cite(report('2026-07-08', 'DeusData/codebase-memory-mcp#971'), [
      'cu-page',
      protocol.laterPages,
      'tool',
      'reads only the first page',
    ]),
    ...cite(report('2025-07', 'empires-security/mcp-oauth2-aws-cognito#9'), [
      'cu-pkce',
      auth.pkceUnstated,
      'unknown',
      'was reported to refuse that in 2025; today is not known',
    ]),
  ],
  setup(connection) {
    const { name, url, route } = connection;
    const entry = {
      url,
      ...(route === 'token' && { headers: ENV_HEADERS }),
      ...(route === 'client_id' && { auth: { CLIENT_ID } }),
    };
    return jsonSetup(
      { mcpServers: { [name]: entry } },
      'Add it to .cursor/mcp.json.',
      tokenHint(connection),
      callbackHint(connection, 'http://localhost:8787/callback'),
    );
  },
  stdioSetup: ({ name, ...entry }) => jsonSetup({ mcpServers: { [name]: entry } }, 'Add it to .cursor/mcp.json.'),
};
