import { networkInterfaces } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { HOUR_MS } from '../../../base/time.ts';
import { hostName, literalAddress, privateKind } from '../../../net/address.ts';
import { serviceGuard } from '../../../net/guard.ts';
import type { Observation } from '../../../probe/observation.ts';
import type { ErrorCode } from '../../../probe/vocabulary.ts';
import type { ConnectivityCheck, Logger } from '../../../service/context.ts';
import { type Dialer, systemDialer } from './dial.ts';

// Tells this machine's lost network from a target's failure, without a canary. The reference hosts are public hosts
// that the service checks anyway. When a check cannot connect, a response from any of them shows that we are online.
// A wrong guess silences nobody for long: checks that do not count make their monitor overdue.

const NO_RESPONSE_CODES: readonly (ErrorCode | undefined)[] = ['dns_error', 'connection_error', 'timeout'];
const MAX_REFERENCE_HOSTS = 6;
const REFERENCE_HOST_TTL_MS = HOUR_MS;
const CONNECT_TIMEOUT_MS = 5000;

interface Host {
  url: URL;
  /** Hosts that share a site or a subnet are likely to fail together. */
  site: string;
  subnet: string | undefined;
}

function hostOf(url: URL, [address]: readonly string[]): Host {
  const site = hostName(url).split('.').slice(-2).join('.');
  return {
    url,
    site,
    subnet: address
      ?.replace(/\.\d+$/, '')
      .split(':')
      .slice(0, 3)
      .join(':'),
  };
}

function hasInterface(): boolean {
  try {
    const entries = Object.values(networkInterfaces()).flatMap((list) => list ?? []);
    return entries.some(({ address, internal }) => !internal && privateKind(address) !== 'link-local');
  } catch {
    // A sandbox may forbid listing them.
    return true;
  }
}

type Connectivity = 'online' | 'no response' | 'no interface';

interface Machine extends Dialer {
  hasInterface(): boolean;
  elapsedMs(): number;
  /** How long to wait for a response before trying the next reference host. */
  connectGapMs: number;
}

const THIS_MACHINE: Machine = { ...systemDialer, hasInterface, elapsedMs: () => performance.now(), connectGapMs: 200 };

export class ReferenceHostCheck implements ConnectivityCheck {
  /** By site, oldest first. */
  private readonly referenceHosts = new Map<string, Host & { respondedAt: number }>();
  private responses = 0;
  private runningTest: Promise<Connectivity> | null = null;
  private isLost = false;
  private regainedAt = -Infinity;

  constructor(
    private readonly log: Logger,
    private readonly machine = THIS_MACHINE,
  ) {}

  addReferenceHost(url: URL, addresses: readonly string[] = []): void {
    const host = hostOf(url, addresses);
    const hasCapacity = this.referenceHosts.has(host.site) || this.referenceHosts.size < MAX_REFERENCE_HOSTS;
    if (!hasCapacity || literalAddress(url) || serviceGuard()(url, null)) return;
    this.referenceHosts.set(host.site, { ...host, respondedAt: this.machine.elapsedMs() });
  }

  async isOffline({ result, evidence: { addresses } }: Observation, monitored: boolean): Promise<boolean> {
    if (addresses.some(privateKind)) return false;
    const url = new URL(result.endpoint);
    // A server that accepted the connection was reached, even if it then hung.
    if (result.timings.connectMs !== null) {
      // A response from an IP address does not show that names resolve.
      if (!literalAddress(url)) this.recordResponse();
      if (monitored) this.addReferenceHost(url, addresses);
      return false;
    }
    if (!NO_RESPONSE_CODES.includes(result.error?.code)) return false;

    const { referenceHosts } = this;
    const startedAt = this.machine.elapsedMs() - result.latencyMs;
    const { site, subnet } = hostOf(url, addresses);
    this.runningTest ??= this.test().finally(() => {
      this.runningTest = null;
    });
    const connectivity = await this.runningTest;
    if (connectivity === 'no interface') return this.markLost('it has no network interface');
    const isUnrelated = (other: Host): boolean => other.site !== site && (!subnet || other.subnet !== subnet);
    if (connectivity === 'no response' && [...referenceHosts.values()].some(isUnrelated)) {
      return this.markLost('unrelated public hosts stopped responding together');
    }
    if (startedAt <= this.regainedAt) return true;
    // A host that is down by itself is no use as a reference.
    if (monitored && referenceHosts.get(site)?.url.host === url.host) referenceHosts.delete(site);
    return false;
  }

  private async test(): Promise<Connectivity> {
    if (await this.anyHostResponds()) return 'online';
    const wasOnline = this.responses > 0 || this.referenceHosts.size > 0;
    return wasOnline && !this.machine.hasInterface() ? 'no interface' : 'no response';
  }

  /** Tries the reference hosts in order until any host responds. On a busy service, another check usually does first. */
  private async anyHostResponds(): Promise<boolean> {
    for (const [site, { respondedAt }] of this.referenceHosts) {
      if (!this.isLost && this.machine.elapsedMs() - respondedAt > REFERENCE_HOST_TTL_MS)
        this.referenceHosts.delete(site);
    }
    const responsesBefore = this.responses;
    const untried = [...this.referenceHosts.values()];
    let connecting = 0;
    while (untried.length + connecting > 0) {
      await sleep(this.machine.connectGapMs);
      if (this.responses > responsesBefore) break;
      const reference = untried.shift();
      if (!reference) continue;
      connecting++;
      Promise.race([this.tryConnect(reference), sleep(CONNECT_TIMEOUT_MS, null, { ref: false })]).then(
        () => connecting--,
      );
    }
    return this.responses > responsesBefore;
  }

  /** Opens a connection and sends nothing. A refused connection counts as a response. */
  private async tryConnect(reference: Host): Promise<void> {
    const addresses = await this.machine.resolve(reference.url.hostname).catch(() => []);
    const isPrivate = addresses.some(privateKind);
    if (isPrivate) this.referenceHosts.delete(reference.site);
    if (isPrivate || addresses.length === 0) return;
    reference.subnet = hostOf(reference.url, addresses).subnet;
    const socket = this.machine.dial(addresses, Number(reference.url.port || 443));
    socket.setTimeout(CONNECT_TIMEOUT_MS, () => socket.destroy());
    socket.on('error', ({ code, errors = [{ code }] }: NodeJS.ErrnoException & Partial<AggregateError>) => {
      if (errors.some((error) => error.code === 'ECONNREFUSED')) this.recordResponse();
    });
    socket.on('connect', () => {
      this.recordResponse();
      socket.destroy();
    });
    await new Promise((resolve) => socket.on('close', resolve));
  }

  private recordResponse(): void {
    this.responses++;
    if (!this.isLost) return;
    this.isLost = false;
    this.regainedAt = this.machine.elapsedMs();
    this.log.info({}, "this machine's network is back");
  }

  private markLost(reason: string): true {
    if (!this.isLost)
      this.log.warn({ reason }, "this machine's network seems lost: failed checks count as lost coverage");
    this.isLost = true;
    return true;
  }
}
