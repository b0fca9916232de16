import { afterEach, describe, expect, test, vi } from 'vitest';
import { check } from '../../src/hosts/node/library.ts';
import { fixedProxy, parseProxy, proxyFromEnvironment } from '../../src/hosts/node/network/proxy.ts';
import { localGuard, proxiedHopGuard } from '../../src/net/guard.ts';
import { startTarget } from '../monitors/harness.ts';
import { eventually } from '../support/eventually.ts';
import { startProxy } from '../support/proxy.ts';
import { createAuthority } from '../support/tls.ts';

// Only the proxy can resolve these names.
const NAME = 'mcp.proxied.test';
const authority = await createAuthority();
const tls = await authority.issue({ hosts: [NAME, '127.0.0.1'] });
const options = { tls: { ca: authority.cert } };

function setEnvironment(variables) {
  for (const name of Object.keys(process.env)) if (/proxy$/i.test(name)) vi.stubEnv(name, undefined);
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
}
afterEach(() => void vi.unstubAllEnvs());

async function startBehindProxy(scheme, proxyOptions, server) {
  const proxy = await startProxy(proxyOptions);
  const target = await startTarget({ era: 'handshake', tls: scheme === 'https' ? tls : undefined, ...server });
  const variable = `${scheme.toUpperCase()}_PROXY`;
  setEnvironment({ [variable]: proxy.url });
  return { proxy, target, variable, url: `${scheme}://${NAME}:${target.port}/mcp` };
}

describe.each(['http', 'https'])('the library reaches an %s server', (scheme) => {
  test.each([
    ['an http proxy', {}],
    ['an https proxy', { tls }],
  ])('through %s', async (_, proxyOptions) => {
    const { proxy, target, url } = await startBehindProxy(scheme, proxyOptions);
    const result = await check(url, options);
    expect(result).toMatchObject({ status: 'up', toolCount: 2 });
    expect(result.tls !== null).toBe(scheme === 'https');
    expect(proxy.asked).toContain(`${scheme === 'https' ? 'CONNECT' : 'POST'} ${NAME}:${target.port}`);
    expect(target.sessions.size).toBe(0);
    await eventually(() => expect(proxy.openSockets()).toBe(0));
  });

  test('with a login that neither the server nor the result sees', async () => {
    const { proxy, target, variable, url } = await startBehindProxy(scheme, { login: 'me:p@ss 100%' });
    expect((await check(url, options)).error.message).toContain('user name and password');
    setEnvironment({ [variable]: proxy.url.replace('//', '//me:p%40ss%20100%@') });
    const result = await check(url, options);
    expect(result.status).toBe('up');
    expect(JSON.stringify([result, target.requests])).not.toMatch(/p%40ss|p@ss|proxy-authorization/);
  });

  test('or says that the proxy is down', async () => {
    const { proxy, url } = await startBehindProxy(scheme);
    proxy.close();
    expect((await check(url, options)).error.message).toBe('The proxy cannot be reached.');
  });

  test('directly if NO_PROXY lists it', async () => {
    const { proxy, target, variable } = await startBehindProxy(scheme);
    setEnvironment({ [variable]: proxy.url, no_proxy: 'example.com, 127.0.0.1' });
    expect([(await check(target.url, options)).status, proxy.asked]).toEqual(['up', []]);
  });
});

test("a tunnel verifies the server's certificate", async () => {
  const { target, url } = await startBehindProxy('https');
  expect((await check(url)).error.message).toContain('not signed by a trusted authority');
  expect((await check(url.replace(NAME, 'other.test'), options)).error.message).toContain('another host name');
  expect(target.requests).toEqual([]);
});

test.each([
  [403, 'The proxy refused to connect to the host (HTTP 403).'],
  [502, 'The proxy cannot reach the host (HTTP 502).'],
])("a proxy's %i is not taken for the server's answer", async (status, message) => {
  const { proxy, url } = await startBehindProxy('https');
  proxy.refusal = status;
  expect((await check(url, options)).error).toMatchObject({ code: 'connection_error', message });
});

test('a proxy that never answers costs one timeout and no socket', async () => {
  const { proxy, url } = await startBehindProxy('https');
  proxy.isSilent = true;
  expect((await check(url, { ...options, timeout: 1000 })).error.code).toBe('timeout');
  await eventually(() => expect(proxy.openSockets()).toBe(0));
});

test('a public server cannot lead the proxy to a private address or an internal name', () => {
  const typed = new URL('https://mcp.example.com/mcp');
  const guardHop = proxiedHopGuard(localGuard(typed));
  guardHop(typed);
  guardHop(new URL('https://login.example.org/'));
  for (const host of ['10.0.0.1', '[::1]', 'localhost', 'vault.internal']) {
    expect(() => guardHop(new URL(`https://${host}/`))).toThrow('Refused to connect');
  }
});

test('an internal server may lead to another internal name', () => {
  const typed = new URL('https://mcp.corp/mcp');
  const guardHop = proxiedHopGuard(localGuard(typed));
  expect(() =>
    ['mcp.corp', 'login.corp', 'example.com', 'mcp.corp'].map((host) => guardHop(new URL(`https://${host}`))),
  ).not.toThrow();
});

test('a proxy without a scheme is an http proxy, and one that is no http URL is refused without being quoted', async () => {
  setEnvironment({ https_proxy: 'proxy.test:3128' });
  expect(proxyFromEnvironment(new URL('https://example.com')).href).toBe('http://proxy.test:3128/');
  setEnvironment({ HTTPS_PROXY: 'socks5://me:hunter2@proxy.test' });
  await expect(check(`https://${NAME}/mcp`)).rejects.toThrow(/^HTTPS_PROXY must be(?!.*hunter2)/);
  expect(() => parseProxy('http://', '--proxy')).toThrow('--proxy must be');
});

test.each([
  ['example.com', 'https://example.com', true],
  ['example.com', 'https://a.example.com.', true],
  ['.example.com', 'https://a.example.com', true],
  ['*.EXAMPLE.com', 'https://a.example.com', true],
  ['example.com', 'https://badexample.com', false],
  ['example.com:8443', 'https://example.com:8443', true],
  ['example.com:443', 'https://example.com', true],
  ['example.com:8443', 'https://example.com', false],
  ['a.test, 10.0.0.0/8', 'http://10.1.2.3', true],
  ['10.0.0.0/8', 'http://11.1.2.3', false],
  ['2.3', 'http://10.1.2.3', false],
  ['::1', 'http://[::1]:8080', true],
  ['/var/run/docker.sock,http://a.test/', 'https://example.com', false],
  ['*', 'https://example.com', true],
  ['', 'https://example.com', false],
])('NO_PROXY=%s for %s: direct is %s', (exceptions, url, isDirect) => {
  expect(fixedProxy(new URL('http://proxy.test'), exceptions)(new URL(url)) === null).toBe(isDirect);
});
