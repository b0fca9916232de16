import type { Opening } from '../../probe/openings/opening.ts';
import { type Client, cite, code, doc, report, secondHand } from '../client.ts';
import * as auth from '../conditions/authorization.ts';
import { inHandshake } from '../conditions/condition.ts';
import * as openings from '../conditions/openings.ts';
import * as protocol from '../conditions/protocol.ts';
import * as reach from '../conditions/reach.ts';
import * as schemas from '../conditions/schemas.ts';
import * as tools from '../conditions/tools.ts';
import { inStatelessEra, TYPESCRIPT_SDK_OPENING } from '../openings.ts';
import { addCommandSetup, CLIENT_ID, callbackHint, SHELL_HEADER, tokenHint, usesOAuth, words } from '../setup.ts';
import { shellQuote } from '../shell-quote.ts';

const DOCS = doc('2026-08-22', 'code.claude.com/docs/en/mcp');
const VERSION = '2.1.358';
const RUN = code('2027-01-02', `@anthropic-ai/claude-code ${VERSION}, run`);
const CALLBACK_PORT = 8080;

const OPENING: Opening = {
  ...TYPESCRIPT_SDK_OPENING,
  capabilities: { roots: { listChanged: true }, elicitation: { form: {}, url: {} } },
  clientInfoFields: ['title', 'description'],
  keepsFirstSessionId: true,
  skipsNamelessTools: true,
  acceptEncoding: 'identity',
  decodes: ['gzip', 'deflate', 'br', 'zstd'],
};

export const claudeCode: Client = {
  id: 'claude-code',
  name: 'Claude Code',
  version: VERSION,
  stateless: 'preferred',
  oauth: { cimd: true },
  basis: DOCS,
  openings: { source: RUN, handshake: OPENING, stateless: inStatelessEra(OPENING, ['server-discover-probe-1', 0]) },
  dialects: 'It validates input schemas as 2020-12, unless they declare another dialect.',
  rules: [
    ...cite(
      DOCS,
      ['cc-sse', protocol.legacySse, 'fine', 'takes it with --transport sse'],
      ['cc-token', auth.tokenOnly, 'setup'],
      ['cc-client-id', auth.noRegistration, 'setup'],
      ['cc-timeout', reach.slowerThan(30), 'server', 'gives up, unless MCP_TIMEOUT is raised'],
      ['cc-count', tools.moreToolsThan(128), 'fine', 'loads definitions on demand'],
      ['cc-description', [tools.longDescription, tools.longInstructions], 'cut', 'cuts the text there'],
      ['cc-root-combinator', schemas.rootCombinator, 'cut', 'flattens the schema, or drops the tool if it cannot'],
    ),
    ...cite(doc('2026-08-22', 'anthropics/claude-code CHANGELOG.md'), [
      'cc-page',
      protocol.laterPages,
      'lifted',
      'read only the first page before 2.1.144',
    ]),
    ...cite(
      secondHand('2026-09', 'An edited copy of code.claude.com/docs/en/mcp for 2.1.300'),
      ['cc-name', tools.namesLongerThan(128, (server) => `mcp__${server}__`), 'tool'],
      ['cc-name-64', tools.namesLongerThan(64, (server) => `mcp__${server}__`), 'lifted', 'once failed the request'],
      ['cc-property-key', schemas.unusualPropertyName, 'tool', 'drops those tools, or sends them without parameters'],
      ['cc-metaschema', schemas.invalidAs2020BesidesRootNulls, 'tool'],
    ),
    ...cite(report('2026-08', 'anthropics/claude-code#88128'), [
      'cc-modern-fields',
      protocol.statelessListInvalid,
      'server',
      'shows the server as connected, with no tools',
    ]),
    ...cite(
      RUN,
      [
        'cc-handshake',
        [protocol.demandsVersionHeader, protocol.notificationRefused, protocol.malformedInitializeResult],
        'server',
        'cannot connect',
      ],
      ['cc-redirect', reach.redirectDropsPost, 'server', 'cannot connect'],
      ['cc-framing', [protocol.wrongContentType, protocol.repeatedContentType, protocol.malformedListMeta], 'server'],
      [
        'cc-http',
        [
          protocol.byteOrderMark,
          protocol.batchedReply,
          openings.headersTooLarge,
          openings.unaskedContinue,
          openings.notificationUnended,
        ],
        'fine',
      ],
      ['cc-probe', protocol.probeServerError, 'fine', 'falls back to the handshake'],
      ['cc-null-cursor', protocol.nullCursor, 'lifted', 'loaded no tools in mid-2026'],
      ['cc-root-type', schemas.rootNotObject, 'tool'],
      ['cc-nameless', openings.namelessTools, 'tool'],
      [
        'cc-list-shape',
        [
          tools.malformedFieldBesidesNulls,
          inHandshake(tools.malformedExecution),
          schemas.malformedInputMembers,
          schemas.dialectNotText,
          schemas.invalidHeaderParameter,
        ],
        'tool',
      ],
      ['cc-kept', [schemas.booleanProperty, schemas.outputNotObject], 'fine', 'lists the tool all the same'],
      [
        'cc-resume',
        openings.resumedAfterBreak,
        'unknown',
        'can lose the event that came just before the break, and then times out',
      ],
    ),
    ...cite(report('2026-08', 'anthropics/claude-code#88882, #90245, #90549'), [
      'cc-draft07',
      schemas.draft07Output,
      'tool',
      'refuses calls to such tools, at least in the desktop app',
    ]),
  ],
  setup(connection) {
    const { name, url, route, sse } = connection;
    return {
      format: 'shell',
      text: words(
        `claude mcp add --transport ${sse ? 'sse' : 'http'} ${name} ${shellQuote(url)}`,
        route === 'token' && SHELL_HEADER,
        route === 'client_id' && `--client-id ${CLIENT_ID} --callback-port ${CALLBACK_PORT}`,
      ),
      hint: words(
        'Run it in a terminal.',
        tokenHint(connection),
        callbackHint(connection, `http://localhost:${CALLBACK_PORT}/callback`),
        usesOAuth(connection) && 'Then authorize with /mcp.',
      ),
    };
  },
  stdioSetup: (stdio) => addCommandSetup(`claude mcp add ${stdio.name} --`, stdio),
};
