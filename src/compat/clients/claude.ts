import { type Client, cite, doc, report, secondHand } from '../client.ts';
import * as auth from '../conditions/authorization.ts';
import { onlyIf } from '../conditions/condition.ts';
import * as protocol from '../conditions/protocol.ts';
import * as reach from '../conditions/reach.ts';
import * as schemas from '../conditions/schemas.ts';
import * as tools from '../conditions/tools.ts';
import { MCP_APPS, MINIMAL_OPENING } from '../openings.ts';
import { callbackHint, jsonSetup, lines, words } from '../setup.ts';

const DOCS = 'claude.com/docs/connectors/building';
const BUILDING = doc('2026-08', DOCS);

const resourceElsewhere = auth.resourceMismatch(
  (resource, url) => auth.isSameResource(resource, url) || auth.isOriginOf(resource, url),
);
const resourceIsOrigin = auth.resourceMismatch(
  (resource, url) => auth.isSameResource(resource, url) || !auth.isOriginOf(resource, url),
);

export const claude: Client = {
  id: 'claude',
  name: 'Claude',
  version: 'custom connectors, 2026-09',
  stateless: 'unknown',
  oauth: { cimd: ['none'] },
  basis: BUILDING,
  openings: {
    source: secondHand('2026-08-22', "MCPJam/inspector's host profile"),
    handshake: { ...MINIMAL_OPENING, capabilities: MCP_APPS },
  },
  rules: [
    ...cite(BUILDING, ['cl-transport', protocol.legacySse, 'note', 'still takes it, but is retiring it']),
    ...cite(
      doc('2026-08', `${DOCS}/troubleshooting`),
      ['cl-local', reach.localUrl, 'setup', "calls from Anthropic's network, and needs a public URL"],
      [
        'cl-address',
        [reach.privateAddress, reach.noIpv4],
        'server',
        "calls from Anthropic's network over IPv4, and cannot reach it",
      ],
      [
        'cl-redirect',
        onlyIf(({ route }) => route !== 'none', reach.redirectToOtherHost),
        'sign-in',
        'drops the Authorization header on the way',
      ],
    ),
    ...cite(
      doc('2026-08', `${DOCS}/authentication`),
      [
        'cl-header',
        auth.tokenOnly,
        'setup',
        'takes one only in a beta for some organisations, where an Owner enters it',
      ],
      ['cl-cimd', auth.noRegistration, 'setup'],
      ['cl-401', auth.challengeNot401, 'sign-in', 'never starts authorization'],
      ['cl-discovery', auth.noServerMetadata, 'sign-in'],
      ['cl-origin-issuer', auth.noResourceMetadata, 'fine', "takes the server's origin for the authorization server"],
      ['cl-resource', resourceElsewhere, 'sign-in'],
      [
        'cl-resource-origin',
        resourceIsOrigin,
        'unknown',
        'asks for the whole URL; whether a bare origin passes is not known',
      ],
      ['cl-s256', auth.pkceWithoutS256, 'sign-in'],
      ['cl-slow-auth', auth.slowDiscovery, 'sign-in'],
      ['cl-m2m', auth.machineGrantsOnly, 'sign-in'],
    ),
    ...cite(report('2026-08-10', 'anthropics/claude-ai-mcp#786'), ['cl-pkce', auth.pkceUnstated, 'sign-in']),
    ...cite(report('2026-07-27', 'earthobservations/wetterdienst#1772'), ['cl-phantom', auth.phantomOAuth, 'server']),
    ...cite(report('2026-03-09', 'anthropics/claude-ai-mcp#87'), [
      'cl-page',
      protocol.laterPages,
      'tool',
      'reads only the first page',
    ]),
    ...cite(report('2026-07', 'anthropics/claude-ai-mcp#587'), [
      'cl-count',
      tools.moreToolsThan(256),
      'tool',
      'keeps the first 256',
    ]),
    ...cite(report('2026-07-13', 'anthropics/claude-code#77296, closed as invalid'), [
      'cl-schema-size',
      schemas.inputLargerThan(16_384),
      'tool',
    ]),
    ...cite(report('2026-07-11', 'anthropics/claude-code#76775'), [
      'cl-name',
      [tools.longName, tools.unusualName],
      'request',
    ]),
    ...cite(report('2026-09-21', 'anthropics/claude-code#86142'), [
      'cl-draft07',
      schemas.draft07Output,
      'tool',
      'Desktop lists such tools but refuses each call',
    ]),
  ],
  setup: (connection) => ({
    format: 'text',
    text: lines(`Name: ${connection.name}`, `URL: ${connection.url}`),
    hint: words(
      'Add a custom connector under Customize > Connectors.',
      callbackHint(connection, 'https://claude.ai/api/mcp/auth_callback'),
    ),
  }),
  stdioSetup: ({ name, ...entry }) =>
    jsonSetup(
      { mcpServers: { [name]: entry } },
      'Only Claude Desktop starts commands. Add it to claude_desktop_config.json.',
    ),
};
