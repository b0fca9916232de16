import { describe, test, vi } from 'vitest';
import { startMcpServer, tool } from '../support/mcp-server.ts';
import { needCorpus } from '../support/needs.ts';
import { WILD_SERVERS } from '../support/wild-servers.ts';
import { FURTHER_SERVERS, ODD_TOOLS, PICKY_SERVERS, UNCALLABLE_TOOLS } from './odd-servers.ts';
import { runSdk } from './sdk-clients.ts';
import { judge, readInventories } from './support.ts';

// The SDKs' validator warns of every format that it does not know, thousands of times over the corpus.
vi.spyOn(console, 'warn').mockImplementation(() => {});

const ERAS = ['handshake', 'stateless', 'both'];
const SDK_CLIENTS = ['typescript-sdk-1', 'typescript-sdk-2'];
const FATAL = /loads no tools|cannot connect|does not fall back/;

/** Each run gets a server of its own, since many of them count their requests. */
async function observed(start, kind, options) {
  const server = await start();
  return runSdk(kind, server, options).finally(() => server.close());
}

/** A URL in the error says nothing of it: its port is random, and its path may name a login page. */
const asksForToken = (error) => /\b40[13]\b|authori[sz]|forbidden/i.test(error.replace(/https?:\/\/\S+/g, ''));

/** The verdict that the real client should get, when it is set up as our snippet says. */
async function realVerdict(start, result, { id, setup, signIn }, timeout) {
  const isAuto = setup.includes('versionNegotiation');
  const kind = id === 'typescript-sdk-1' ? 'v1' : isAuto ? 'v2-auto' : 'v2';
  const options = { sse: setup.includes('SSEClientTransport'), oauth: setup.includes('authProvider'), timeout };
  const { tools, error, authorized } = await observed(start, kind, options);
  if (authorized) return 'authorizes';
  if (options.oauth) {
    return (await observed(start, kind, { ...options, clientId: 'own' })).authorized ? 'needs_setup' : 'fails';
  }
  if (error && signIn === 'token' && asksForToken(error)) return 'needs_setup';
  if (error && tools.length === 0) return 'fails';
  const loaded = new Set(tools.map(({ name }) => name));
  const listed = result.tools ?? result.observation.olderList?.read();
  const isWhole = listed ? listed.every(({ name }) => loaded.has(name)) : result.status !== 'degraded';
  if (!isWhole) return tools.length > 0 ? 'partial' : 'fails';
  return isAuto ? 'needs_setup' : 'works';
}

/** Without a token, the most that a check can say is that nothing keeps the client from authorizing. */
function claimOf({ verdict, reasons }) {
  const doubts = reasons.filter(({ effect }) => effect !== 'note').map(({ rule }) => rule);
  return verdict === 'unknown' && doubts.join() === 'tools-unseen' ? 'authorizes' : verdict;
}

async function expectAgreement(expect, start, { waits = false, callsFail = false } = {}) {
  const timeout = waits ? 6000 : 60_000;
  const result = await judge(start, { clients: SDK_CLIENTS, timeoutMs: timeout });
  const [one, two] = [result.by['typescript-sdk-1'], result.by['typescript-sdk-2']];
  const real = await Promise.all([one, two].map((client) => realVerdict(start, result, client, timeout)));
  // Listing cannot show that calls would be refused: calls.test.ts does.
  if (callsFail && real[1] !== 'fails') real[1] = 'partial';
  const needsTask = result.tools?.some(({ execution }) => execution?.taskSupport === 'required');
  if (needsTask && real[0] === 'works') real[0] = 'partial';
  const why = JSON.stringify([result.status, one.reasons, two.reasons].flat().map((it) => it.message ?? it));
  expect([one, two].map(claimOf), why).toEqual(real);

  if (two.verdict === 'works' && result.status !== 'auth_required' && result.transport === 'streamable-http') {
    const { error } = await observed(start, 'v2-auto', { timeout });
    const warned = two.reasons.some(({ message }) => message.startsWith('Only with 2026-07-28') && FATAL.test(message));
    expect(warned, `with 2026-07-28 switched on: ${error}`).toBe(error !== null);
  }
}

/** Here the check itself cannot tell what a client will meet, and must say so. */
const BEYOND_A_CHECK = [
  // The check was throttled or kept out, which a client elsewhere need not be.
  ...WILD_SERVERS.filter(({ status }) => status === 'inconclusive').map(({ id }) => id),
  // It stopped at one of its own limits, or would not go where it was sent.
  ...['prm-too-large', 'prm-hangs', 'prm-localhost', 'redir-to-file'],
  // The SDKs guess the endpoints and register there, which a check never does.
  'as-missing',
  // The failure may pass.
  'as-503',
];

describe.concurrent('servers from the wild', () => {
  for (const { id, start, waits } of WILD_SERVERS) {
    test(id, { timeout: 120_000 }, async ({ expect }) => {
      if (!BEYOND_A_CHECK.includes(id)) return expectAgreement(expect, start, { waits });
      const { by } = await judge(start, { clients: SDK_CLIENTS, timeoutMs: waits ? 6000 : 60_000 });
      expect([by['typescript-sdk-1'].verdict, by['typescript-sdk-2'].verdict]).toEqual(['unknown', 'unknown']);
    });
  }
});

describe.concurrent.for(ERAS)('odd tools on a %s server', (era) => {
  for (const [name, odd] of Object.entries({ ...ODD_TOOLS, ...UNCALLABLE_TOOLS })) {
    const start = () => startMcpServer({ era, tools: [tool('plain'), odd] });
    test(name, ({ expect }) => expectAgreement(expect, start, { callsFail: name in UNCALLABLE_TOOLS }));
  }
});

describe.concurrent('further servers', () => {
  for (const [name, start] of Object.entries({ ...FURTHER_SERVERS, ...PICKY_SERVERS }))
    test(name, ({ expect }) =>
      expectAgreement(expect, start, {
        waits: name.includes('open stream'),
        callsFail: name.includes('Python pattern'),
      }),
    );
});

test.for(ERAS)('every corpus inventory on a %s server', { timeout: 300_000 }, async (era, context) => {
  for (const { tools } of readInventories(needCorpus(context))) {
    await expectAgreement(context.expect, () => startMcpServer({ era, tools }));
  }
});
