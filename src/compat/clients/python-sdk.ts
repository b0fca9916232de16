import { isPrefixOf } from '../../probe/oauth/urls.ts';
import type { Opening } from '../../probe/openings/opening.ts';
import { type Client, cite, code } from '../client.ts';
import { MODEL_LIMITS } from '../common-rules.ts';
import * as auth from '../conditions/authorization.ts';
import { inHandshake } from '../conditions/condition.ts';
import * as protocol from '../conditions/protocol.ts';
import * as reach from '../conditions/reach.ts';
import * as schemas from '../conditions/schemas.ts';
import { inStatelessEra } from '../openings.ts';
import { type Connection, lines, literal, type Setup, TOKEN_VARIABLE, tokenHint, usesOAuth, words } from '../setup.ts';

const source = (path: string): ReturnType<typeof code> => code('2026-08-20', `modelcontextprotocol/python-sdk ${path}`);
const CLIENT = source('client/client.py');

const OPENING: Opening = {
  revision: '2025-11-25',
  capabilities: {},
  ids: [2, 3],
  listParams: { _meta: {} },
  acceptEncoding: 'gzip, deflate',
  decodes: ['gzip', 'deflate'],
  getStream: 'with-session',
  keepsFirstSessionId: true,
};

function setup(connection: Connection): Setup {
  const { route, sse } = connection;
  const url = literal(connection.url);
  const credentials =
    route === 'token'
      ? `headers={"Authorization": "Bearer " + os.environ["${TOKEN_VARIABLE}"]}`
      : usesOAuth(connection) && 'auth=oauth_provider';
  const needsHttpClient = !sse && credentials !== false;
  let server = url;
  if (sse) server = `sse_client(${url}${credentials ? `, ${credentials}` : ''})`;
  else if (credentials) server = `streamable_http_client(${url}, http_client=http)`;
  return {
    format: 'python',
    text: lines(
      route === 'token' && 'import os',
      needsHttpClient && 'import httpx2',
      'from mcp import Client',
      sse && 'from mcp.client.sse import sse_client',
      needsHttpClient && 'from mcp.client.streamable_http import streamable_http_client',
      '',
      'async def list_tools():',
      // The SDK's own timeouts, which a client that is passed in does not get.
      needsHttpClient && `    http = httpx2.AsyncClient(${credentials}, timeout=httpx2.Timeout(30, read=300))`,
      `    async with ${needsHttpClient ? 'http, ' : ''}Client(${server}) as client:`,
      '        return await client.list_tools()',
    ),
    hint: words(
      'Install mcp.',
      tokenHint(connection),
      usesOAuth(connection) && 'oauth_provider is your OAuthClientProvider.',
    ),
  };
}

export const pythonSdk: Client = {
  id: 'python-sdk',
  name: 'Python SDK',
  version: '2.3',
  stateless: 'preferred',
  oauth: { cimd: false },
  basis: CLIENT,
  openings: { source: source('client/session.py'), handshake: OPENING, stateless: inStatelessEra(OPENING, [1, 2]) },
  rules: [
    ...cite(
      code('2027-01-02', 'mcp 2.3.0'),
      ['py-handshake', [protocol.refusesLatestHandshake, protocol.demandsVersionHeader], 'server', 'cannot connect'],
      [
        'py-redirect',
        [reach.redirectToOtherOrigin, reach.redirectDropsPost],
        'server',
        'does not follow it, from 2.2.0',
      ],
      ['py-resource', auth.resourceMismatch(isPrefixOf), 'sign-in'],
      ['py-session', protocol.sessionLost, 'server', 'opens no new one, and fails whenever that happens'],
      ['py-envelope', [protocol.byteOrderMark, protocol.batchedReply, protocol.wrappedInStream], 'server'],
      ['py-notification', protocol.notificationRefused, 'fine'],
      ['py-props-array', inHandshake(schemas.malformedRoot), 'server'],
      ['py-boolean', schemas.booleanProperty, 'lifted', 'loaded no tools in 2.0'],
    ),
    ...cite(
      CLIENT,
      ['py-sse', protocol.legacySse, 'fine', 'takes it with sse_client'],
      ['py-token', auth.tokenOnly, 'setup'],
      ['py-page', protocol.laterPages, 'note', 'gives one page a call, so follow next_cursor'],
      ['py-page-fails', [protocol.laterPageFails, protocol.cursorLoop], 'tool', 'gets only the pages before that'],
      [
        'py-empty-cursor',
        [protocol.emptyCursorAsEnd, protocol.emptyCursorRefused],
        'fine',
        'leaves the cursor to its caller',
      ],
    ),
    ...cite(source('client/_probe.py'), ['py-probe', protocol.probeServerError, 'fine', 'falls back to the handshake']),
    ...cite(
      source('client/streamable_http.py'),
      ['py-content-type', protocol.wrongContentType, 'server'],
      ['py-content-types', protocol.repeatedContentType, 'fine', 'goes by the first'],
      ['py-202', protocol.resultWith202, 'server'],
    ),
    ...cite(source('shared/jsonrpc_dispatcher.py'), ['py-id-zero', protocol.idZeroRefused, 'fine', 'starts at 1']),
    ...cite(
      source('mcp_types'),
      ['py-root-type', schemas.rootNotObject, 'server'],
      ['py-output-type', schemas.outputNotObject, 'server'],
      ['py-modern-fields', [protocol.statelessListInvalid, protocol.statelessListFails], 'server'],
      ['py-null-cursor', protocol.nullCursor, 'fine'],
      ['py-tools', MODEL_LIMITS, 'fine', 'passes them on'],
    ),
    ...cite(source('client/session.py'), ['py-header', schemas.invalidHeaderParameter, 'tool']),
    ...cite(source('client/auth/oauth2.py'), ['py-pkce', auth.pkceUnstated, 'fine', 'always sends S256']),
    ...cite(
      source('client/auth/utils.py'),
      ['py-pointer', auth.brokenMetadataUrl, 'fine', 'goes on to the well-known paths'],
      ['py-issuer', auth.issuerNotExact, 'sign-in'],
      [
        'py-client',
        auth.noRegistration,
        'setup',
        'needs one from you, or a client_metadata_url where the server takes those',
      ],
    ),
  ],
  setup,
  stdioSetup: ({ command, args }) => ({
    format: 'python',
    text: lines(
      'from mcp import Client, StdioServerParameters, stdio_client',
      '',
      'async def list_tools():',
      `    server = StdioServerParameters(command=${literal(command)}, args=${JSON.stringify(args)})`,
      '    async with Client(stdio_client(server)) as client:',
      '        return await client.list_tools()',
    ),
    hint: 'Install mcp.',
  }),
};
