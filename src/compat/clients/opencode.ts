import { type Client, cite, code } from '../client.ts';
import * as auth from '../conditions/authorization.ts';
import * as openings from '../conditions/openings.ts';
import * as protocol from '../conditions/protocol.ts';
import * as schemas from '../conditions/schemas.ts';
import * as tools from '../conditions/tools.ts';
import { TYPESCRIPT_SDK_OPENING } from '../openings.ts';
import { CLIENT_ID, callbackHint, jsonSetup, TOKEN_VARIABLE, tokenHint, usesOAuth } from '../setup.ts';

const VERSION = '1.19.5';
const RUN = code('2027-01-02', `opencode-ai ${VERSION}, read and run`);
const FILE_HINT = 'Add it to opencode.json.';

export const opencode: Client = {
  id: 'opencode',
  name: 'opencode',
  version: VERSION,
  stateless: 'no',
  oauth: { cimd: false },
  basis: RUN,
  openings: {
    source: RUN,
    handshake: {
      ...TYPESCRIPT_SDK_OPENING,
      capabilities: { roots: {} },
      acceptEncoding: 'gzip, deflate, br',
      decodes: ['gzip', 'deflate', 'br', 'zstd'],
    },
  },
  dialects: 'It validates results as draft-07, with version 1 of the TypeScript SDK.',
  rules: cite(
    RUN,
    ['oc-transport', protocol.legacySse, 'fine'],
    ['oc-token', auth.tokenOnly, 'setup'],
    ['oc-client', auth.noRegistration, 'setup'],
    ['oc-revision', protocol.noHandshake, 'server', 'cannot connect'],
    ['oc-page', protocol.laterPages, 'fine', 'reads every page'],
    [
      'oc-page-fails',
      [protocol.laterPageFails, protocol.cursorLoop, protocol.emptyCursorAsEnd, protocol.emptyCursorRefused],
      'server',
    ],
    [
      'oc-handshake',
      [protocol.demandsVersionHeader, protocol.notificationRefused, protocol.malformedInitializeResultAllowingArrays],
      'server',
      'cannot connect',
    ],
    ['oc-framing', [protocol.wrongContentType, protocol.nullCursor, protocol.malformedListMeta], 'server'],
    [
      'oc-http',
      [
        protocol.byteOrderMark,
        protocol.batchedReply,
        openings.headersTooLarge,
        openings.unaskedContinue,
        openings.notificationUnended,
      ],
      'fine',
    ],
    // After a fault in an outputSchema it lists again, and leaves those schemas out.
    [
      'oc-list-shape',
      [tools.malformedFieldBesidesOutput, tools.malformedExecution, schemas.rootNotObject, schemas.malformedInputRoot],
      'server',
    ],
    ['oc-output-pattern', schemas.outputPatternInvalid, 'server'],
    ['oc-output-type', schemas.outputNotObject, 'fine', 'leaves the outputSchema out'],
    ['oc-name-chars', tools.unusualName, 'note', 'replaces them with _'],
  ),
  setup(connection) {
    const { name, url, route } = connection;
    const entry = {
      type: 'remote',
      url,
      ...(route === 'token' && { headers: { Authorization: `Bearer {env:${TOKEN_VARIABLE}}` } }),
      ...(route === 'client_id' && { oauth: { clientId: CLIENT_ID } }),
    };
    return jsonSetup(
      { mcp: { [name]: entry } },
      FILE_HINT,
      tokenHint(connection),
      callbackHint(connection, 'http://127.0.0.1:19876/mcp/oauth/callback'),
      usesOAuth(connection) && `Then run opencode mcp auth ${name}.`,
    );
  },
  stdioSetup: ({ name, command, args }) =>
    jsonSetup({ mcp: { [name]: { type: 'local', command: [command, ...args] } } }, FILE_HINT),
};
