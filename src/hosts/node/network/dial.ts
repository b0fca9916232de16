import { lookup } from 'node:dns/promises';
import net from 'node:net';
import tls from 'node:tls';
import { literalAddress } from '../../../net/address.ts';
import { Deadline } from '../../../net/deadline.ts';
import { assertReachable } from '../../../net/guard.ts';
import { HostSemaphore } from '../../../net/host-semaphore.ts';
import type { ConnectionFacts, ConnectionOptions, TlsOptions } from '../../../net/network.ts';
import { describeChain, skipKnownIssuers } from './certificate-chain.ts';
import { openTunnel, proxyUnreachable } from './proxy.ts';
import { describeSocketError, type Phase } from './socket-errors.ts';

export interface Dialer {
  /** Every address of a host name. */
  resolve(hostname: string, deadline?: Deadline): Promise<string[]>;
  /** Opens a TCP connection to one of these addresses, all of which the address guard has allowed. */
  dial(addresses: string[], port: number): net.Socket;
}

// The system's resolver blocks a thread for each look-up, and libuv gives such work half of its pool.
const resolverThreads = new HostSemaphore(Math.ceil((Number(process.env.UV_THREADPOOL_SIZE) || 4) / 2));

export const systemDialer: Dialer = {
  async resolve(hostname, deadline = new Deadline()) {
    // Time spent waiting for other look-ups, which may hang, must not count against this host.
    const release =
      resolverThreads.tryAcquire('', false) ?? (await deadline.pauseDuring(resolverThreads.acquire('', false)));
    const entries = await lookup(hostname, { all: true }).finally(release);
    return entries.map((entry) => entry.address);
  },
  dial(addresses, port) {
    if (addresses.length === 1) return net.connect({ host: addresses[0], port, noDelay: true });
    // Node tries several addresses only for a name, so it gets one that "resolves" to the allowed addresses.
    const allowed = addresses.map((address) => ({ address, family: net.isIP(address) }));
    return net.connect({
      host: 'allowed.invalid',
      port,
      noDelay: true,
      autoSelectFamily: true,
      // The default, 250 ms, abandons good connections to distant hosts.
      autoSelectFamilyAttemptTimeout: 1500,
      lookup: (_name, _options, callback) => process.nextTick(callback, null, allowed),
    });
  },
};

export interface DialSettings extends ConnectionOptions {
  dialer: Dialer;
  secureContext(options?: TlsOptions): tls.SecureContext;
}

interface ConnectAttempt {
  /** Filled in as each phase ends. */
  facts: Partial<ConnectionFacts>;
  /** Called with each socket as soon as it exists, so that the caller can destroy it if the request is dropped. */
  onSocket(socket: { destroy(): void }): void;
}

function waitFor(socket: net.Socket, event: string): Promise<void> {
  return new Promise((resolve, reject) => {
    socket
      .once(event, resolve)
      .on('error', reject)
      .once('close', () => reject({ code: 'ECONNRESET' }));
  });
}

async function startTls(
  plain: net.Socket,
  url: URL,
  settings: DialSettings,
  attempt: ConnectAttempt,
): Promise<net.Socket> {
  const { facts } = attempt;
  const host = literalAddress(url) ?? url.hostname;
  const secureContext = settings.secureContext(settings.tlsFor?.(url));
  const socket = tls.connect({
    socket: plain,
    host,
    servername: net.isIP(host) ? undefined : host.replace(/\.$/, ''),
    secureContext,
    rejectUnauthorized: settings.verifyTls,
    // Records the certificate here, so that it is known even when it is for another host name.
    checkServerIdentity(name, certificate) {
      facts.certificate = describeChain(certificate);
      return tls.checkServerIdentity(name, certificate);
    },
  });
  skipKnownIssuers(socket, secureContext, url.host);
  attempt.onSocket(socket);
  await waitFor(socket, 'secureConnect');
  facts.certificate ??= describeChain(socket.getPeerCertificate(true));
  return socket;
}

/** Resolves the name once, checks every address with the guard, and connects only to those, so DNS rebinding fails. */
export async function connectGuarded(url: URL, settings: DialSettings, attempt: ConnectAttempt): Promise<net.Socket> {
  const { dialer, guard, deadline } = settings;
  const { facts } = attempt;
  const isSecure = url.protocol === 'https:';
  const literal = literalAddress(url);
  let phase: Phase = 'dns';
  let phaseStart = deadline.elapsed();
  const startPhase = (next: Phase): number => {
    const took = deadline.elapsed() - phaseStart;
    phaseStart += took;
    phase = next;
    return Math.round(took);
  };
  try {
    const addresses = literal ? [literal] : await dialer.resolve(url.hostname, deadline);
    if (addresses.length === 0) throw { code: 'ENOTFOUND' };
    facts.dnsMs = startPhase('connect');
    for (const address of addresses) assertReachable(guard, url, address);
    facts.addresses = addresses;

    const plain = dialer.dial(addresses, Number(url.port || (isSecure ? 443 : 80)));
    const connected = waitFor(plain, 'connect');
    attempt.onSocket(plain);
    await connected;
    facts.connectMs = startPhase('tls');
    if (!isSecure) return plain;

    const socket = await startTls(plain, url, settings, attempt);
    facts.tlsMs = startPhase('http');
    return socket;
  } catch (error) {
    throw describeSocketError(error, phase);
  }
}

/** Connects to the proxy itself for an http URL, and through it for an https URL. The proxy resolves the name. */
export async function connectThroughProxy(
  proxy: URL,
  url: URL,
  settings: DialSettings,
  attempt: ConnectAttempt,
): Promise<net.Socket> {
  const { deadline } = settings;
  const { facts, onSocket } = attempt;
  const startedAt = deadline.elapsed();
  const ca = settings.tlsFor?.(proxy)?.ca;
  if (url.protocol === 'http:') {
    // The user chose the proxy, so it may be private. Its address and certificate are not facts about the server.
    const toProxy = { ...settings, guard: () => null, verifyTls: true };
    const socket = await connectGuarded(new URL(proxy.origin), toProxy, { facts: {}, onSocket }).catch(() => {
      throw proxyUnreachable();
    });
    facts.connectMs = Math.round(deadline.elapsed() - startedAt);
    return socket;
  }

  const dropped = new AbortController();
  onSocket({ destroy: () => dropped.abort() });
  const secureContext = settings.secureContext(ca ? { ca } : undefined);
  const tunnel = await openTunnel(proxy, url, { signal: dropped.signal, secureContext });
  const connectedAt = deadline.elapsed();
  facts.connectMs = Math.round(connectedAt - startedAt);
  try {
    const socket = await startTls(tunnel, url, settings, attempt);
    facts.tlsMs = Math.round(deadline.elapsed() - connectedAt);
    return socket;
  } catch (error) {
    tunnel.destroy();
    throw describeSocketError(error, 'tls');
  }
}
