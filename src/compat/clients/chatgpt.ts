import { type Client, cite, doc, inferredFrom, report, secondHand } from '../client.ts';
import * as auth from '../conditions/authorization.ts';
import * as protocol from '../conditions/protocol.ts';
import * as reach from '../conditions/reach.ts';
import * as schemas from '../conditions/schemas.ts';
import * as tools from '../conditions/tools.ts';
import { MCP_APPS, MINIMAL_OPENING } from '../openings.ts';
import { lines, usesOAuth, words } from '../setup.ts';

const GUIDE = doc('2026-05-04', 'developers.openai.com/api/docs/guides/developer-mode');
const AUTH = 'developers.openai.com/plugins/build/auth';

export const chatgpt: Client = {
  id: 'chatgpt',
  name: 'ChatGPT',
  version: 'developer mode, 2026-08',
  stateless: 'unknown',
  oauth: { cimd: ['none', 'private_key_jwt'] },
  basis: GUIDE,
  openings: {
    source: secondHand('2026-08-22', "MCPJam/inspector's host profile"),
    handshake: {
      ...MINIMAL_OPENING,
      capabilities: { ...MCP_APPS, experimental: { 'openai/visibility': { enabled: true } } },
    },
  },
  rules: [
    ...cite(
      inferredFrom(GUIDE),
      ['gpt-local', [reach.localUrl, reach.stdio], 'setup', "calls from OpenAI's network, and needs a public URL"],
      [
        'gpt-address',
        reach.privateAddress,
        'unknown',
        "calls from OpenAI's network, so try again with the address that it will use",
      ],
    ),
    ...cite(
      GUIDE,
      ['gpt-transport', protocol.legacySse, 'fine'],
      ['gpt-readonly', tools.noReadOnlyHint, 'note', 'treats it as a write action'],
    ),
    ...cite(
      doc('2026-08', AUTH),
      ['gpt-header', auth.tokenOnly, 'server', 'cannot present one'],
      ['gpt-m2m', auth.machineGrantsOnly, 'sign-in'],
      ['gpt-client', auth.noRegistration, 'setup'],
    ),
    ...cite(
      secondHand('2026-08', `Quotations of ${AUTH}`),
      ['gpt-pkce', [auth.pkceUnstated, auth.pkceWithoutS256], 'sign-in'],
      ['gpt-issuer', auth.issuerNotExact, 'sign-in', 'requires the two to be identical'],
    ),
    ...cite(report('2026-08-03', 'lightdash/lightdash#26726'), ['gpt-challenge', auth.noMetadataUrl, 'sign-in']),
    ...cite(report('2026-07-18', 'oomkapwn/enquire-mcp#354'), [
      'gpt-tuple',
      schemas.tupleItems,
      'server',
      'cannot create the connector',
    ]),
  ],
  setup: (connection) => ({
    format: 'text',
    text: lines(
      `Name: ${connection.name}`,
      `URL: ${connection.url}`,
      `Authentication: ${usesOAuth(connection) ? 'OAuth' : 'none'}`,
    ),
    hint: words(
      'Turn on Settings > Apps > Advanced settings > Developer mode, and create an app.',
      connection.route === 'client_id' &&
        'Register a client with the redirect URI that the form shows, and enter its id.',
    ),
  }),
};
