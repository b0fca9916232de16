import { type Client, cite, code, doc, report, secondHand } from '../client.ts';
import * as auth from '../conditions/authorization.ts';
import * as openings from '../conditions/openings.ts';
import * as protocol from '../conditions/protocol.ts';
import * as reach from '../conditions/reach.ts';
import * as schemas from '../conditions/schemas.ts';
import * as tools from '../conditions/tools.ts';
import {
  addCommandSetup,
  CLIENT_ID,
  callbackHint,
  lines,
  literal,
  TOKEN_VARIABLE,
  tokenHint,
  usesOAuth,
  words,
} from '../setup.ts';
import { shellQuote } from '../shell-quote.ts';

const DOCS = doc('2026-05-04', 'developers.openai.com/codex/mcp');
const VERSION = '0.177.4';
const RUN = code('2027-01-02', `@openai/codex ${VERSION}, run`);
const source = (path: string): ReturnType<typeof code> => code('2026-08', `openai/codex codex-rs/${path}`);

export const codex: Client = {
  id: 'codex',
  name: 'Codex CLI',
  version: `${VERSION}, default mode`,
  stateless: 'no',
  acceptsAnyRevision: true,
  oauth: { cimd: ['none'] },
  basis: DOCS,
  openings: {
    source: RUN,
    handshake: {
      revision: '2025-06-18',
      capabilities: { elicitation: { form: {}, url: {} } },
      clientInfoFields: ['title'],
      ids: [0, 1],
      listParams: { _meta: { progressToken: 0 } },
      accept: 'text/event-stream, application/json',
      acceptEncoding: 'gzip',
      decodes: ['gzip', 'zstd'],
      getStream: 'with-session',
      keepsFirstSessionId: true,
      takesFirstReply: true,
    },
  },
  rules: [
    ...cite(
      DOCS,
      ['cx-sse', protocol.legacySse, 'server', 'has only stdio and Streamable HTTP'],
      ['cx-sse-hidden', protocol.maybeLegacySse, 'unknown', 'has only stdio and Streamable HTTP'],
      ['cx-timeout', reach.slowerThan(10), 'server', 'gives up, unless startup_timeout_sec is raised'],
      ['cx-token', auth.tokenOnly, 'setup'],
      ['cx-cimd', auth.noRegistration, 'setup'],
    ),
    ...cite(source('rmcp-client/src/protocol_mode.rs'), [
      'cx-revision',
      protocol.noHandshake,
      'server',
      'offers 2025-06-18 in its default mode, and cannot connect',
    ]),
    ...cite(
      RUN,
      ['cx-page', protocol.laterPages, 'lifted', 'read only the first page in mid-2026'],
      [
        'cx-page-fails',
        [
          protocol.laterPageFails,
          protocol.cursorLoop,
          protocol.emptyCursorAsEnd,
          protocol.emptyCursorRefused,
          protocol.morePagesThan(100),
        ],
        'server',
      ],
      ['cx-handshake', [protocol.demandsVersionHeader, protocol.notificationGets200], 'server', 'cannot connect'],
      ['cx-any-revision', protocol.unknownRevision, 'unknown', 'connects all the same, but its tools were not read'],
      ['cx-framing', [protocol.wrongContentType, protocol.byteOrderMark, protocol.batchedReply], 'server'],
      ['cx-http', [protocol.repeatedContentType, openings.headersTooLarge, openings.unaskedContinue], 'fine'],
      ['cx-nulls', [protocol.nullCursor, protocol.malformedListMeta], 'fine'],
      ['cx-output', [schemas.outputNotObject, schemas.outputNotCompiling], 'fine', 'lists the tool all the same'],
    ),
    ...cite(
      source('codex-mcp/src/pagination.rs'),
      ['cx-bounds', tools.moreToolsThan(2048), 'server'],
      ['cx-bounds-1024', tools.moreToolsThan(1024), 'lifted', 'once loaded no tools'],
    ),
    ...cite(report('2026-08-17', 'openai/codex#38944'), ['cx-issuer', auth.issuerNotExact, 'sign-in']),
    ...cite(source('codex-mcp/src/tools.rs'), ['cx-duplicate', tools.duplicateName, 'tool', 'skips the later ones']),
    ...cite(source('tools/src/json_schema/compaction.rs'), [
      'cx-schema-size',
      schemas.inputLargerThan(5000),
      'cut',
      'strips descriptions, then structure, until it fits',
    ]),
    ...cite(
      secondHand('2026-11-26', "A third party's notes on 0.172"),
      [
        'cx-name',
        tools.namesLongerThan(128, (server) => `mcp__${server}__`),
        'cut',
        'shortens it with a hash; the tool can still be called',
      ],
      ['cx-name-64', tools.namesLongerThan(64, (server) => `mcp__${server}__`), 'lifted', 'once shortened it'],
      ['cx-name-chars', tools.namesOutside(/^\w+$/, 'letters, digits and _'), 'note', 'shows them to the model as _'],
      ['cx-constraints', schemas.valueConstraints, 'note', 'does not show those to the model'],
    ),
    ...cite(report('2026-05', 'dcc-mcp/dcc-mcp-blender#64, openai/codex#42283'), [
      'cx-root-combinator',
      schemas.rootCombinator,
      'request',
      'fails the request, or loses the properties beside it',
    ]),
  ],
  setup(connection) {
    const { name, url, route } = connection;
    if (route === 'token') {
      const text = lines(
        `[mcp_servers.${name}]`,
        `url = ${literal(url)}`,
        `bearer_token_env_var = ${literal(TOKEN_VARIABLE)}`,
      );
      return { format: 'toml', text, hint: words('Add it to ~/.codex/config.toml.', tokenHint(connection)) };
    }
    const add = words(
      `codex mcp add ${name} --url ${shellQuote(url)}`,
      route === 'client_id' && `--oauth-client-id ${CLIENT_ID}`,
    );
    return {
      format: 'shell',
      text: lines(add, usesOAuth(connection) && `codex mcp login ${name}`),
      hint: words('Run it in a terminal.', callbackHint(connection, 'the callback URL that the command prints')),
    };
  },
  stdioSetup: (stdio) => addCommandSetup(`codex mcp add ${stdio.name} --`, stdio),
};
