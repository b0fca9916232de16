import { once } from 'node:events';
import https from 'node:https';
import { expect, onTestFinished, test } from 'vitest';
import { DAY_MS } from '../../src/base/time.ts';
import { check } from '../../src/hosts/node/library.ts';
import { createNodeNetwork } from '../../src/hosts/node/network/network.ts';
import { tlsProblem } from '../../src/hosts/node/network/secure-context.ts';
import { fetchText } from '../../src/net/fetch-text.ts';
import { withTls } from '../../src/net/network.ts';
import { startTarget } from '../monitors/harness.ts';
import { createAuthority } from '../support/tls.ts';

const authority = await createAuthority();
const stranger = await createAuthority('Another CA');
const ca = authority.cert;
const [serverPair, client] = [await authority.issue(), await authority.issue({ hosts: ['lookout'] })];
const mutual = { ...serverPair, ca, requestCert: true };

test('a private authority is trusted only by the check that names it, also in a bundle with Windows line ends', async () => {
  const { url } = await startTarget({ tls: serverPair });
  const bundle = `# Ours\n${stranger.cert}\n${ca}`.replace(/\r?\n/g, '\r\n');
  expect((await check(url, { tls: { ca: bundle } })).status).toBe('up');
  for (const tls of [undefined, { ca: stranger.cert }])
    expect((await check(url, { tls })).error.code).toBe('tls_error');
});

test('it is trusted beside the usual authorities', async () => {
  const url = new URL((await startTarget({ tls: serverPair })).url);
  const network = withTls(createNodeNetwork({ ca }), url, { ca: stranger.cert });
  expect((await fetchText({ url }, { network, guard: () => null, timeoutMs: 15_000, maxBytes: 100 })).status).toBe(405);
});

test.each(['TLSv1.2', 'TLSv1.3'])('mutual %s works with the right certificate alone', async (maxVersion) => {
  const target = await startTarget({ tls: { ...mutual, maxVersion } });
  expect((await check(target.url, { tls: { ca } })).status).toBe('down');
  expect((await check(target.url, { tls: { ca, ...(await stranger.issue()) } })).status).toBe('down');
  expect(target.requests).toEqual([]);
  expect((await check(target.url, { tls: { ca, ...client } })).status).toBe('up');
});

test('a server that demands a client certificate is said to', async () => {
  const { url } = await startTarget({ tls: mutual });
  expect((await check(url, { tls: { ca } })).error).toMatchObject({
    code: 'tls_error',
    message: expect.stringContaining('client certificate'),
  });
});

test('a redirect to another origin is not shown the client certificate', async () => {
  const shown = [];
  const intercept = ({ response }) => void shown.push(response.socket.authorized);
  const other = await startTarget({ tls: { ...mutual, rejectUnauthorized: false }, intercept });
  const front = await startTarget({ tls: mutual, intercept: ({ send }) => send(307, '', { location: other.url }) });
  expect((await check(front.url, { tls: { ca, ...client }, follow_redirects: true })).status).toBe('up');
  expect(new Set(shown)).toEqual(new Set([false]));
});

test('a host that was seen before still has its name matched, and a new chain read', async () => {
  const intermediate = await createAuthority('Short-lived', { signedBy: authority, days: 3 });
  const renewed = await intermediate.issue({ days: 90 });
  const server = https.createServer(serverPair, (_, response) => response.end());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  async function checkTwice() {
    const run = () => check(`https://127.0.0.1:${server.address().port}/mcp`, { tls: { ca } });
    return [await run(), await run()].map(({ tls, error }) => [
      Math.round((Date.parse(tls.expiresAt) - Date.now()) / DAY_MS),
      error.code === 'tls_error',
    ]);
  }
  const twice = (outcome) => [outcome, outcome];
  expect(await checkTwice()).toEqual(twice([90, false]));
  server.setSecureContext({ key: renewed.key, cert: `${renewed.cert}\n${intermediate.cert}` });
  expect(await checkTwice()).toEqual(twice([3, false]));
  server.setSecureContext(await authority.issue({ hosts: ['other.test'], days: 30 }));
  expect(await checkTwice()).toEqual(twice([30, true]));
});

test('the expiry is that of the first certificate of the chain to expire', async () => {
  const intermediate = await createAuthority('Short-lived', { signedBy: authority, days: 3 });
  const leaf = await intermediate.issue({ days: 90 });
  const { url } = await startTarget({ tls: { key: leaf.key, cert: `${leaf.cert}\n${intermediate.cert}` } });
  for (const options of [{ tls: { ca } }, { verify_tls: false }]) {
    const { tls } = await check(url, options);
    expect(Math.round((Date.parse(tls.expiresAt) - Date.now()) / DAY_MS)).toBe(3);
  }
});

test.each([
  [{ ca, ...client }, null],
  [{ ca: '/etc/ssl/ca.pem' }, 'ca is not a certificate in PEM format'],
  [{ cert: client.cert }, 'cert and key must be given together'],
  [{ cert: client.key, key: client.cert }, 'cert is not a certificate in PEM format'],
  [{ cert: client.cert, key: client.cert }, 'key is not an unencrypted private key in PEM format'],
  [{ cert: client.cert, key: serverPair.key }, 'key does not belong to cert'],
])('names what is wrong with options, case %#', (options, problem) => {
  expect(tlsProblem(options)).toBe(problem);
});
