import { type Client, cite, code, doc, report, secondHand } from '../client.ts';
import * as auth from '../conditions/authorization.ts';
import * as protocol from '../conditions/protocol.ts';
import * as schemas from '../conditions/schemas.ts';
import * as tools from '../conditions/tools.ts';
import { MCP_APPS, TYPESCRIPT_SDK_OPENING } from '../openings.ts';
import { CLIENT_ID, callbackHint, ENV_HEADERS, jsonSetup, tokenHint } from '../setup.ts';

const DOCS = doc('2026-08', 'code.visualstudio.com/docs, MCP servers');
const HANDLER = code('2027-01-02', 'microsoft/vscode src/vs/workbench/contrib/mcp/common/mcpServerRequestHandler.ts');

const resourceRejected = auth.resourceMismatch((resource, url, isAtRoot) =>
  (isAtRoot ? auth.isOriginOf : auth.isSameResource)(resource, url),
);

export const vscode: Client = {
  id: 'vscode',
  name: 'VS Code',
  version: '1.130',
  stateless: 'unknown',
  oauth: { cimd: true },
  basis: DOCS,
  openings: {
    source: HANDLER,
    handshake: {
      ...TYPESCRIPT_SDK_OPENING,
      capabilities: {
        roots: { listChanged: true },
        sampling: {},
        elicitation: { form: {}, url: {} },
        tasks: { list: {}, cancel: {}, requests: { sampling: { createMessage: {} }, elicitation: { create: {} } } },
        ...MCP_APPS,
      },
      ids: [1, 2],
      listParams: {},
    },
  },
  dialects: 'It validates input schemas as draft-07.',
  rules: [
    ...cite(
      DOCS,
      ['vs-transport', protocol.legacySse, 'fine'],
      ['vs-token', auth.tokenOnly, 'setup'],
      ['vs-client', auth.noRegistration, 'setup'],
      [
        'vs-count',
        tools.moreToolsThan(128),
        'tool',
        'takes 128 in a request: it fails until virtual tools are on or the rest are deselected',
      ],
    ),
    ...cite(secondHand('2026-08-22', "MCPJam/inspector's host profile"), [
      'vs-revision',
      [protocol.probeServerError, protocol.probeUnanswered],
      'fine',
      'opens with the handshake',
    ]),
    ...cite(HANDLER, ['vs-page', protocol.laterPages, 'fine', 'reads every page']),
    ...cite(report('2025-08', 'microsoft/vscode#259251'), ['vs-resource', resourceRejected, 'sign-in']),
    ...cite(report('2026-07-31', 'willdady/platypus#394'), ['vs-issuer', auth.issuerNotExact, 'fine']),
    ...cite(
      code('2026-08', 'microsoft/vscode src/vs/workbench/contrib/mcp/common/mcpServer.ts'),
      ['vs-capability', protocol.noToolsCapability, 'server', 'never asks for tools'],
      ['vs-name', tools.namesLongerThan(64, (server) => `mcp_${server.slice(0, 13)}_`), 'cut', 'cuts the name there'],
      ['vs-name-chars', tools.unusualName, 'note', 'warns, and replaces them with _'],
      ['vs-description', tools.noDescription, 'note', 'warns, and uses a placeholder'],
      ['vs-metaschema', schemas.invalidAsDraft07, 'tool'],
      ['vs-boolean', schemas.booleanProperty, 'fine', 'validates against draft-07, which allows it'],
    ),
    ...cite(
      code('2026-08', 'microsoft/vscode extensions/copilot/src/extension/tools/common/toolSchemaNormalizer.ts'),
      ['vs-items', schemas.arrayWithoutItems, 'request'],
      [
        'vs-root-combinator',
        schemas.rootKeyword('oneOf', 'anyOf', 'allOf', 'not', 'if', 'then', 'else'),
        'cut',
        'deletes the keyword',
      ],
      ['vs-root-type', schemas.rootNotObject, 'cut', 'loses all its parameters'],
      ['vs-properties', schemas.noProperties, 'fine', 'adds them'],
      ['vs-tuple', schemas.tupleItems, 'cut', 'rewrites it as an anyOf for most models'],
    ),
    ...cite(report('2025-07', 'microsoft/azure-devops-mcp#321'), [
      'vs-property-key',
      schemas.unusualPropertyName,
      'request',
      'fails the whole request with a Claude model',
    ]),
  ],
  setup(connection) {
    const { name, url, route } = connection;
    const entry = {
      type: 'http',
      url,
      ...(route === 'token' && { headers: ENV_HEADERS }),
      ...(route === 'client_id' && { oauth: { clientId: CLIENT_ID } }),
    };
    return jsonSetup(
      { servers: { [name]: entry } },
      'Add it to .vscode/mcp.json.',
      tokenHint(connection),
      callbackHint(connection, 'http://127.0.0.1:33418', 'https://vscode.dev/redirect'),
    );
  },
  stdioSetup: ({ name, ...entry }) =>
    jsonSetup({ servers: { [name]: { type: 'stdio', ...entry } } }, 'Add it to .vscode/mcp.json.'),
};
