import { type Client, cite, code } from '../client.ts';
import * as auth from '../conditions/authorization.ts';
import * as openings from '../conditions/openings.ts';
import * as protocol from '../conditions/protocol.ts';
import * as schemas from '../conditions/schemas.ts';
import * as tools from '../conditions/tools.ts';
import { TYPESCRIPT_SDK_OPENING } from '../openings.ts';
import { lines } from '../setup.ts';
import { sdkSetup, sdkStdioSetup, sharedRules } from './typescript-sdk.ts';

const PACKAGE = '@modelcontextprotocol/sdk';
const VERSION = '1.32.3';
const SOURCE = code('2027-01-02', `${PACKAGE} ${VERSION}`);

export const typescriptSdk1: Client = {
  id: 'typescript-sdk-1',
  name: 'TypeScript SDK 1',
  version: VERSION,
  stateless: 'no',
  oauth: { cimd: false },
  basis: SOURCE,
  openings: { source: SOURCE, handshake: TYPESCRIPT_SDK_OPENING },
  dialects: 'It validates results as draft-07, whatever their schema declares.',
  rules: [
    ...sharedRules(SOURCE),
    ...cite(
      SOURCE,
      ['ts-greeting', protocol.malformedInitializeResultAllowingArrays, 'server', 'cannot connect'],
      ['ts-page', protocol.laterPages, 'note', 'gives one page a call, so follow nextCursor as the setup does'],
      ['ts-page-fails', [protocol.laterPageFails, protocol.cursorLoop], 'tool', 'gets only the pages before that'],
      [
        'ts-empty-cursor',
        [protocol.emptyCursorAsEnd, protocol.emptyCursorRefused],
        'fine',
        'leaves the cursor to its caller',
      ],
      ['ts-notification', openings.notificationUnended, 'fine'],
      ['ts-get', openings.getNotAStream, 'note', 'asks again every second'],
      ['ts-output-dialect', schemas.outputNeeding2020, 'tool', 'validates results as draft-07, and refuses valid ones'],
      ['ts-task', tools.requiresTask, 'tool', 'refuses to call it with callTool'],
      ['ts-boolean', [schemas.booleanProperty, schemas.scalarProperty], 'server'],
      ['ts-output-compile', schemas.outputNotCompiling, 'server', 'compiles it while listing, and loads no tools'],
      [
        'ts-challenge',
        auth.withIssuerElsewhere(auth.unreadableMetadataUrl(/^bearer .*resource_metadata=/i)),
        'sign-in',
      ],
      ['ts-issuer', auth.issuerNotExact, 'fine', 'does not compare them'],
      ['ts-token-http', auth.insecureTokenEndpoint, 'fine'],
    ),
  ],
  setup: (connection) =>
    sdkSetup(connection, PACKAGE, (transport) =>
      lines(
        `import { Client } from "${PACKAGE}/client/index.js";`,
        `import { ${transport} } from "${PACKAGE}/client/${connection.sse ? 'sse' : 'streamableHttp'}.js";`,
      ),
    ),
  stdioSetup: (stdio) => sdkStdioSetup(stdio, PACKAGE, `${PACKAGE}/client/index.js`, `${PACKAGE}/client/stdio.js`),
};
