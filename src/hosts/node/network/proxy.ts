import { EventEmitter } from 'node:events';
import type { ClientRequest } from 'node:http';
import type { Socket } from 'node:net';
import { unescape as percentDecode } from 'node:querystring';
import type { SecureContext } from 'node:tls';
import { InputError } from '../../../base/errors.ts';
import { hostName, inRanges, isRange, literalAddress, parseRanges } from '../../../net/address.ts';
import { NetError, ProxyError } from '../../../net/errors.ts';
import type { ProxyFor } from '../../../net/network.ts';

/** Reads a proxy's URL. `source` names the flag or variable, since the URL may hold a password and is never quoted. */
export function parseProxy(text: string, source: string): URL {
  const url = URL.parse(text.includes('://') ? text : `http://${text}`);
  if (url?.protocol === 'http:' || url?.protocol === 'https:') return url;
  throw new InputError(`${source} must be an http or https URL, such as http://proxy.example.com:3128.`);
}

const variable = (name: string): string => process.env[name.toLowerCase()] || process.env[name] || '';

/** Tests whether `NO_PROXY` lists a URL's host, by name, domain, address or address range. */
function listedIn(exceptions: string): (url: URL) => boolean {
  const entries = exceptions.toLowerCase().split(/[,\s]+/);
  // Other programs read this variable too, so an entry that means nothing to us is no error.
  const ranges = entries.filter(isRange).flatMap(parseRanges);
  const domains = entries.map((entry) => entry.replace(/^\*?\./, '')).filter(Boolean);
  return (url) => {
    const address = literalAddress(url);
    const names = [hostName(url), `${url.hostname}:${url.port || (url.protocol === 'https:' ? 443 : 80)}`];
    const isListed = (domain: string): boolean =>
      domain === '*' || names.some((name) => name === domain || (!address && name.endsWith(`.${domain}`)));
    return domains.some(isListed) || (address !== null && inRanges(address, ranges));
  };
}

/** One proxy for every URL but those that `NO_PROXY` lists. */
export function fixedProxy(proxy: URL, exceptions = variable('NO_PROXY')): ProxyFor {
  const isExempt = listedIn(exceptions);
  return (url) => (isExempt(url) ? null : proxy);
}

/** Obeys `HTTPS_PROXY`, `HTTP_PROXY`, `ALL_PROXY` and `NO_PROXY`, in either case. */
export const proxyFromEnvironment: ProxyFor = (url) => {
  const name = [url.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY', 'ALL_PROXY'].find(variable);
  if (!name || listedIn(variable('NO_PROXY'))(url)) return null;
  return parseProxy(variable(name), name);
};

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
