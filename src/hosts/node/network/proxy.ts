import { EventEmitter } from 'node:events';
import type { ClientRequest } from 'node:http';
import type { Socket } from 'node:net';
import { unescape as percentDecode } from 'node:querystring';
import type { SecureContext } from 'node:tls';
import { getProxyForUrl } from 'proxy-from-env';
import { InputError } from '../../../base/errors.ts';
import { hostName, inRanges, literalAddress, parseRanges } from '../../../net/address.ts';
import { NetError, ProxyError } from '../../../net/errors.ts';
import type { ProxyFor } from '../../../net/network.ts';

/** Reads a proxy's URL. `source` names the flag or variable, since the URL may hold a password and is never quoted. */
export function parseProxy(text: string, source: string): URL {
  const url = URL.parse(text.includes('://') ? text : `http://${text}`);
  if (url?.protocol === 'http:' || url?.protocol === 'https:') return url;
  throw new InputError(`${source} must be an http or https URL, such as http://proxy.example.com:3128.`);
}

/** Obeys `HTTPS_PROXY`, `HTTP_PROXY`, `ALL_PROXY` and `NO_PROXY`, in either case. */
export const proxyFromEnvironment: ProxyFor = (url) => {
  const found = getProxyForUrl(url.href);
  if (!found) return null;
  // The library gives `proxy:3128` the target's scheme. For curl and others it means a plain http proxy.
  const hasScheme = Object.values(process.env).includes(found);
  return parseProxy(hasScheme ? found : found.replace(/^\w+:\/\//, ''), 'The proxy variable, such as HTTPS_PROXY,');
};

/** One proxy for every URL but those at a host that `NO_PROXY` lists, by name, domain or address range. */
export function fixedProxy(proxy: URL, exceptions = process.env.no_proxy || process.env.NO_PROXY || ''): ProxyFor {
  const entries = exceptions
    .toLowerCase()
    .split(/[,\s]+/)
    .filter(Boolean);
  const ranges = entries.filter((entry) => entry.includes('/')).flatMap(parseRanges);
  const domains = entries.map((entry) => entry.replace(/^\*?\./, ''));
  return (url) => {
    const address = literalAddress(url);
    const name = address ?? hostName(url);
    const spellings = [name, `${url.hostname}:${url.port || (url.protocol === 'https:' ? 443 : 80)}`];
    const isListed = (domain: string): boolean =>
      domain === '*' || spellings.some((host) => host === domain || (!address && host.endsWith(`.${domain}`)));
    return domains.some(isListed) || (address && inRanges(address, ranges)) ? null : proxy;
  };
}

export function proxyAuthorization({ username, password }: URL): string | null {
  if (!username && !password) return null;
  return `Basic ${Buffer.from(`${percentDecode(username)}:${percentDecode(password)}`).toString('base64')}`;
}

export const proxyUnreachable = (): ProxyError => new ProxyError('The proxy cannot be reached.');

/** The error for a status with which the proxy, and not the server, answered. */
export function proxyRefusal(status: number): NetError {
  if (status === 407) return new ProxyError('The proxy wants a valid user name and password (HTTP 407).');
  if (status >= 500) return new NetError('connection_error', `The proxy cannot reach the host (HTTP ${status}).`);
  return new ProxyError(`The proxy refused to connect to the host (HTTP ${status}).`);
}

/** Opens a CONNECT tunnel to the host of an https URL. The signal closes it. */
export async function openTunnel(
  proxy: URL,
  url: URL,
  options: { signal: AbortSignal; secureContext: SecureContext },
): Promise<Socket> {
  const { HttpsProxyAgent } = await import('https-proxy-agent');
  const authorization = proxyAuthorization(proxy);
  const agent = new HttpsProxyAgent(proxy.origin, {
    ...options,
    keepAlive: true,
    headers: authorization ? { 'Proxy-Authorization': authorization } : {},
  });
  let status = 0;
  // The agent uses its request only to report the proxy's response.
  const request = new EventEmitter().once('proxyConnect', ({ statusCode }) => {
    status = statusCode;
  });
  // TLS is left to the caller, so that it is verified and recorded as on a direct connection.
  const target = { secureEndpoint: false, host: literalAddress(url) ?? url.hostname, port: Number(url.port || 443) };
  const socket = await agent.connect(request as ClientRequest, target).catch(() => {
    throw proxyUnreachable();
  });
  if (status === 200) return socket;
  socket.destroy();
  throw proxyRefusal(status);
}
