import { type Client, cite, doc, inferredFrom, report, secondHand } from '../client.ts';
import * as auth from '../conditions/authorization.ts';
import * as protocol from '../conditions/protocol.ts';
import * as reach from '../conditions/reach.ts';
import * as schemas from '../conditions/schemas.ts';
import { MINIMAL_OPENING } from '../openings.ts';
import { jsonSetup } from '../setup.ts';

const GUIDE = doc('2026-05-04', 'developers.openai.com/api/docs/guides/tools-connectors-mcp');
const AS_FUNCTION = 'is reported to refuse that in a function tool; whether it does in an MCP tool is not known';

export const openaiApi: Client = {
  id: 'openai-api',
  name: 'OpenAI Responses API',
  version: '2026-08',
  stateless: 'unknown',
  oauth: null,
  basis: GUIDE,
  openings: { source: inferredFrom(GUIDE), handshake: MINIMAL_OPENING },
  rules: [
    ...cite(
      inferredFrom(GUIDE),
      ['api-local', [reach.localUrl, reach.stdio], 'setup', "calls from OpenAI's network, and needs a public URL"],
      [
        'api-address',
        reach.privateAddress,
        'unknown',
        "calls from OpenAI's network, so try again with the address that it will use",
      ],
    ),
    ...cite(
      GUIDE,
      ['api-transport', protocol.legacySse, 'fine'],
      [
        'api-auth',
        [auth.tokenOnly, auth.wantsOAuth],
        'setup',
        'has no OAuth flow, and needs the token with each request',
      ],
    ),
    ...cite(report('2026-07-30', 'modelcontextprotocol/java-sdk#1072, #1085'), [
      'api-probe-500',
      protocol.probeServerError,
      'request',
      'fails the whole request with HTTP 424',
    ]),
    ...cite(report('2026-08', 'langchain-ai/langchainjs#9804'), [
      'api-root',
      schemas.rootKeyword('oneOf', 'anyOf', 'allOf', 'enum', 'not'),
      'unknown',
      AS_FUNCTION,
    ]),
    ...cite(secondHand('2026-11-24', "A third party's notes"), [
      'api-items',
      schemas.arrayWithoutItems,
      'unknown',
      AS_FUNCTION,
    ]),
  ],
  setup: ({ name, url, route }) =>
    jsonSetup(
      { type: 'mcp', server_label: name, server_url: url, ...(route === 'token' && { authorization: 'YOUR_TOKEN' }) },
      'Add it to the tools of a request.',
    ),
};
