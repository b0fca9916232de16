import { type Client, cite, code } from '../client.ts';
import * as auth from '../conditions/authorization.ts';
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
  rules: cite(
    RUN,
    ['oc-transport', protocol.legacySse, 'fine'],
    ['oc-token', auth.tokenOnly, 'setup'],
    ['oc-client', auth.noRegistration, 'setup'],
    ['oc-revision', protocol.noHandshake, 'server', 'cannot connect'],
    ['oc-page', protocol.laterPages, 'fine', 'reads every page'],
    ['oc-page-fails', [protocol.laterPageFails, protocol.cursorLoop, protocol.emptyCursorRefused], 'server'],
    [
      'oc-list-shape',
      [
        protocol.nullCursor,
        tools.malformedField,
        schemas.rootNotObject,
        schemas.malformedRoot,
        schemas.booleanProperty,
      ],
      'server',
    ],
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
