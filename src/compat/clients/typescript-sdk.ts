import { isPrefixOf } from '../../probe/oauth/urls.ts';
import { type Citation, cite, type Rule } from '../client.ts';
import { MODEL_LIMITS } from '../common-rules.ts';
import * as auth from '../conditions/authorization.ts';
import { inHandshake, onlyIf } from '../conditions/condition.ts';
import * as openings from '../conditions/openings.ts';
import * as protocol from '../conditions/protocol.ts';
import * as reach from '../conditions/reach.ts';
import * as schemas from '../conditions/schemas.ts';
import * as tools from '../conditions/tools.ts';
import {
  type Connection,
  lines,
  literal,
  type Setup,
  type StdioConnection,
  TOKEN_VARIABLE,
  tokenHint,
  usesOAuth,
  words,
} from '../setup.ts';

/** What both versions of the TypeScript SDK do. */
export function sharedRules(source: Citation): Rule[] {
  return cite(
    source,
    ['ts-sse', protocol.legacySse, 'fine', 'takes it with SSEClientTransport'],
    ['ts-redirect', [reach.redirectToOtherOrigin, reach.redirectDropsPost], 'server', 'does not follow it'],
    ['ts-timeout', reach.slowerThan(60), 'server', 'gives up'],
    ['ts-revision', [protocol.noHandshake, protocol.refusesLatestHandshake], 'server', 'cannot connect'],
    ['ts-handshake', [protocol.demandsVersionHeader, protocol.notificationRefused], 'server', 'cannot connect'],
    ['ts-session', protocol.sessionLost, 'server', 'opens no new one, and fails whenever that happens'],
    ['ts-id-zero', protocol.idZeroRefused, 'server', 'cannot connect'],
    ['ts-202', protocol.resultWith202, 'server', 'waits in vain'],
    ['ts-content-type', [protocol.wrongContentType, protocol.repeatedContentType], 'server'],
    ['ts-envelope', [protocol.extraMembers, protocol.wrappedInStream], 'server'],
    ['ts-http', [openings.headersTooLarge, openings.unaskedContinue], 'server', 'cannot connect'],
    ['ts-output-id', schemas.sharedOutputId, 'tool', "validates their results against the first one's schema"],
    [
      'ts-output-fraction',
      schemas.outputWithFractionalStep,
      'tool',
      'divides in binary, and refuses some valid results',
    ],
    ['ts-json-body', [protocol.byteOrderMark, protocol.batchedReply], 'fine'],
    ['ts-null-cursor', protocol.nullCursor, 'server'],
    ['ts-meta', protocol.malformedListMeta, 'server'],
    ['ts-fields', [tools.malformedField, inHandshake(tools.malformedExecution)], 'server'],
    ['ts-root-type', schemas.rootNotObject, 'server'],
    ['ts-props-array', inHandshake(schemas.malformedRoot), 'server'],
    ['ts-output-type', schemas.outputNotObject, 'server'],
    ['ts-tools', MODEL_LIMITS, 'fine', 'passes them on'],
    ['ts-token', auth.tokenOnly, 'setup'],
    [
      'ts-client',
      auth.noRegistration,
      'setup',
      'needs one from you, or a clientMetadataUrl where the server takes those',
    ],
    ['ts-401', auth.challengeNot401, 'sign-in', 'never starts authorization'],
    [
      'ts-resource-unread',
      [auth.brokenMetadataUrl, auth.resourceMalformed].map(auth.withIssuerElsewhere),
      'sign-in',
      "takes the server's origin for the authorization server, and cannot authorize",
    ],
    ['ts-origin-issuer', auth.noResourceMetadata, 'fine', "takes the server's origin for the authorization server"],
    [
      'ts-resource',
      // A malformed document is dropped before its resource is compared.
      onlyIf(
        (view) => !auth.resourceMalformed.find(view),
        auth.resourceMismatch(
          (resource, url) => isPrefixOf(resource, url) && resource.pathname.length <= url.pathname.length,
        ),
      ),
      'sign-in',
    ],
    ['ts-s256', auth.pkceWithoutS256, 'sign-in'],
    ['ts-pkce', auth.pkceUnstated, 'lifted', 'refused that in 2025'],
    [
      'ts-as-html',
      [auth.metadataBehindHtml, auth.metadataBehindError],
      'sign-in',
      'tries no further path, and cannot authorize',
    ],
    ['ts-as-fields', auth.metadataIncomplete, 'sign-in'],
  );
}

const PAGE_LOOP = `const tools = [];
const seen = new Set();
for (let cursor; !seen.has(cursor); ) {
  seen.add(cursor);
  const page = await client.listTools({ cursor });
  tools.push(...page.tools);
  cursor = page.nextCursor;
}`;

/** `imports` gets the name of the transport. */
export function sdkSetup(connection: Connection, packageName: string, imports: (transport: string) => string): Setup {
  const { url, route, sse, stateless, paged } = connection;
  const transport = sse ? 'SSEClientTransport' : 'StreamableHTTPClientTransport';
  const negotiation = stateless ? ', { versionNegotiation: { mode: "auto" } }' : '';
  const options =
    route === 'token' ? ', { requestInit: { headers } }' : usesOAuth(connection) ? ', { authProvider }' : '';
  return {
    format: 'typescript',
    text: lines(
      imports(transport),
      '',
      `const url = new URL(${literal(url)});`,
      route === 'token' && `const headers = { Authorization: \`Bearer \${process.env.${TOKEN_VARIABLE}}\` };`,
      `const client = new Client({ name: "my-app", version: "1.0.0" }${negotiation});`,
      `await client.connect(new ${transport}(url${options}));`,
      paged ? PAGE_LOOP : 'const { tools } = await client.listTools();',
    ),
    hint: words(
      `Install ${packageName}.`,
      tokenHint(connection),
      usesOAuth(connection) && 'authProvider is your OAuthClientProvider.',
    ),
  };
}

export function sdkStdioSetup(
  { command, args }: StdioConnection,
  packageName: string,
  clientFrom: string,
  transportFrom: string,
): Setup {
  return {
    format: 'typescript',
    text: lines(
      `import { Client } from "${clientFrom}";`,
      `import { StdioClientTransport } from "${transportFrom}";`,
      '',
      'const client = new Client({ name: "my-app", version: "1.0.0" });',
      `await client.connect(new StdioClientTransport(${JSON.stringify({ command, args })}));`,
      'const { tools } = await client.listTools();',
    ),
    hint: `Install ${packageName}.`,
  };
}
