import { type Client, cite, code } from '../client.ts';
import * as auth from '../conditions/authorization.ts';
import { onlyIf } from '../conditions/condition.ts';
import * as openings from '../conditions/openings.ts';
import * as protocol from '../conditions/protocol.ts';
import * as schemas from '../conditions/schemas.ts';
import { inStatelessEra, TYPESCRIPT_SDK_OPENING } from '../openings.ts';
import { sdkSetup, sdkStdioSetup, sharedRules } from './typescript-sdk.ts';

const PACKAGE = '@modelcontextprotocol/client';
const VERSION = '2.6.0';
const SOURCE = code('2027-01-02', `${PACKAGE} ${VERSION}`);

export const typescriptSdk2: Client = {
  id: 'typescript-sdk-2',
  name: 'TypeScript SDK 2',
  version: VERSION,
  stateless: 'opt-in',
  oauth: { cimd: false },
  basis: SOURCE,
  openings: {
    source: SOURCE,
    handshake: { ...TYPESCRIPT_SDK_OPENING, keepsFirstSessionId: true },
    stateless: inStatelessEra(TYPESCRIPT_SDK_OPENING, ['server-discover-probe-1', 0]),
  },
  dialects: 'It validates results in the dialect that their schema declares, and 2020-12 by default.',
  rules: [
    ...sharedRules(SOURCE),
    ...cite(
      SOURCE,
      ['ts-greeting', protocol.malformedInitializeResult, 'server', 'cannot connect'],
      ['ts-notification', openings.notificationUnended, 'server', 'waits for its end'],
      ['ts-opt-in', protocol.statelessOnly, 'setup', 'needs versionNegotiation, as in the setup'],
      [
        'ts-probe',
        [protocol.probeServerError, protocol.probeUnanswered],
        'server',
        'does not fall back to the handshake',
      ],
      ['ts-discover', protocol.malformedDiscovery, 'server', 'cannot connect'],
      ['ts-capability', protocol.toolsUndeclared, 'server', 'never asks for tools'],
      ['ts-modern-fields', [protocol.statelessListInvalid, protocol.statelessListFails], 'server'],
      ['ts-page', [protocol.morePagesThan(64), protocol.laterPageFails, protocol.emptyCursorRefused], 'server'],
      // It stops when a page and its cursor are those of the page before; a longer cycle runs into the page limit.
      [
        'ts-cursor-cycle',
        [
          onlyIf(({ pages }) => pages.length > 2, protocol.cursorLoop),
          onlyIf(({ pages }) => pages.length > 1, protocol.emptyCursorAsEnd),
        ],
        'server',
      ],
      [
        'ts-cursor-stuck',
        onlyIf(({ pages }) => pages.length <= 2, protocol.cursorLoop),
        'tool',
        'gets only the first page',
      ],
      ['ts-boolean', schemas.booleanProperty, 'fine'],
      ['ts-dialect', schemas.dialectNotText, 'server'],
      ['ts-output-compile', schemas.outputNotCompilingAsDeclared, 'tool', 'lists those tools but refuses to call them'],
      ['ts-draft07', schemas.draft07Output, 'lifted', 'refused calls in its betas'],
      ['ts-header', schemas.invalidHeaderParameter, 'tool'],
      [
        'ts-challenge',
        auth.withIssuerElsewhere(auth.unreadableMetadataUrl(/^(bearer|dpop) .*resource_metadata=/i)),
        'sign-in',
      ],
      ['ts-issuer', auth.issuerMismatch((issuer, named) => named === issuer || named === `${issuer}/`), 'sign-in'],
      ['ts-token-http', auth.insecureTokenEndpoint, 'sign-in'],
    ),
  ],
  setup: (connection) =>
    // This version reads every page by itself.
    sdkSetup(
      { ...connection, paged: false },
      PACKAGE,
      (transport) => `import { Client, ${transport} } from "${PACKAGE}";`,
    ),
  stdioSetup: (stdio) => sdkStdioSetup(stdio, PACKAGE, PACKAGE, `${PACKAGE}/stdio`),
};
