import { type Client, cite, code, report } from '../client.ts';
import * as auth from '../conditions/authorization.ts';
import * as openings from '../conditions/openings.ts';
import * as protocol from '../conditions/protocol.ts';
import * as schemas from '../conditions/schemas.ts';
import * as tools from '../conditions/tools.ts';
import { TYPESCRIPT_SDK_OPENING } from '../openings.ts';
import { CLIENT_ID, callbackHint, jsonSetup, SHELL_HEADER, tokenHint, usesOAuth, words } from '../setup.ts';
import { shellQuote } from '../shell-quote.ts';

const source = (path: string): ReturnType<typeof code> =>
  code('2026-08-21', `google-gemini/gemini-cli packages/core/src/${path}`);
const VERSION = '0.72.0';
const RUN = code('2027-01-02', `@google/gemini-cli ${VERSION}, read and run`);
const MCP_CLIENT = source('tools/mcp-client.ts');
/** Without one it listens on a random port, which cannot be registered. Only this path is served. */
const CALLBACK = 'http://localhost:7777/oauth/callback';

export const geminiCli: Client = {
  id: 'gemini-cli',
  name: 'Gemini CLI',
  version: VERSION,
  stateless: 'no',
  firstPageOnly: true,
  oauth: { cimd: false },
  basis: MCP_CLIENT,
  openings: {
    source: RUN,
    handshake: {
      ...TYPESCRIPT_SDK_OPENING,
      capabilities: { roots: { listChanged: true } },
      listParams: {},
      omitsVersionHeader: true,
    },
  },
  dialects: 'It validates results as draft-07, and skips a schema that does not compile.',
  rules: [
    ...cite(
      MCP_CLIENT,
      ['ge-transport', protocol.legacySse, 'fine'],
      ['ge-token', auth.tokenOnly, 'setup'],
      [
        'ge-page',
        [protocol.laterPages, protocol.laterPageFails, protocol.cursorLoop],
        'tool',
        'reads only the first page',
      ],
      ['ge-capability', protocol.noToolsCapability, 'server', 'never asks for tools'],
      ['ge-output-ref', schemas.outputNotCompiling, 'lifted', 'once loaded no tools'],
    ),
    ...cite(
      RUN,
      ['ge-revision', protocol.noHandshake, 'server', 'cannot connect'],
      [
        'ge-handshake',
        [
          protocol.demandsVersionHeader,
          protocol.notificationRefused,
          protocol.malformedInitializeResultAllowingArrays,
          protocol.wrongContentType,
          protocol.resultWith202,
          protocol.idZeroRefused,
          protocol.extraMembers,
          openings.headersTooLarge,
          openings.unaskedContinue,
        ],
        'server',
        'cannot connect',
      ],
      ['ge-content-type', protocol.repeatedContentType, 'fine'],
      [
        'ge-list-shape',
        [
          protocol.nullCursor,
          tools.malformedField,
          schemas.rootNotObject,
          schemas.malformedRoot,
          schemas.booleanProperty,
          schemas.outputNotObject,
        ],
        'server',
      ],
    ),
    ...cite(source('mcp/oauth-provider.ts'), ['ge-client', auth.noRegistration, 'setup']),
    ...cite(
      source('mcp/oauth-utils.ts'),
      ['ge-resource', auth.resourceNotExact, 'sign-in'],
      [
        'ge-challenge',
        auth.unreadableMetadataUrl(/resource_metadata="/),
        'sign-in',
        'ignores the pointer, and cannot authorize',
      ],
    ),
    ...cite(source('utils/oauth-flow.ts'), ['ge-pkce', auth.pkceUnstated, 'fine', 'always sends S256']),
    ...cite(
      source('tools/mcp-tool.ts'),
      ['ge-name', tools.namesLongerThan(63, (server) => `mcp_${server}_`), 'cut', 'keeps its first and last 30'],
      [
        'ge-name-chars',
        tools.namesOutside(/^[\w.:-]+$/, 'letters, digits, _, -, . and :'),
        'note',
        'replaces them with _',
      ],
      [
        'ge-schema',
        [schemas.noProperties, schemas.arrayWithoutItems],
        'fine',
        'passes the schema on as parametersJsonSchema',
      ],
    ),
    ...cite(report('2026-02-14', 'google-gemini/gemini-cli#19083'), ['ge-count', tools.moreToolsThan(512), 'request']),
    ...cite(report('2025-11', 'google-gemini/gemini-cli#13326'), [
      'ge-ref',
      schemas.inputReference,
      'unknown',
      'was reported to fail the request in 2025; today is not known',
    ]),
  ],
  setup(connection) {
    const { name, url, route, sse } = connection;
    const type = sse ? 'sse' : 'http';
    const authHint = usesOAuth(connection) && `Then authorize with /mcp auth ${name}.`;
    if (route === 'client_id') {
      const entry = { url, type, oauth: { enabled: true, clientId: CLIENT_ID, redirectUri: CALLBACK } };
      return jsonSetup(
        { mcpServers: { [name]: entry } },
        'Add it to ~/.gemini/settings.json.',
        callbackHint(connection, CALLBACK),
        authHint,
      );
    }
    return {
      format: 'shell',
      text: words(`gemini mcp add --transport ${type} ${name} ${shellQuote(url)}`, route === 'token' && SHELL_HEADER),
      hint: words('Run it in a terminal.', tokenHint(connection), authHint),
    };
  },
  stdioSetup: ({ name, ...entry }) =>
    jsonSetup({ mcpServers: { [name]: entry } }, 'Add it to ~/.gemini/settings.json.'),
};
