import { networkInterfaces } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { HOUR_MS, MINUTE_MS } from '../../../base/time.ts';
import { hostName, literalAddress, privateKind } from '../../../net/address.ts';
import { serviceGuard } from '../../../net/guard.ts';
import type { Observation } from '../../../probe/observation.ts';
import type { ErrorCode } from '../../../probe/vocabulary.ts';
import type { ConnectivityCheck, Logger } from '../../../service/context.ts';
import { type Dialer, systemDialer } from './dial.ts';

// Tells this machine's lost network from a target's failure without a canary. The witnesses are public hosts that the
// service watches anyway: after a check that met silence, an answer from any of them clears the network.

const SILENCES: readonly (ErrorCode | undefined)[] = ['dns_error', 'connection_error', 'timeout'];
const MAX_WITNESSES = 6;
const WITNESS_KEPT_MS = HOUR_MS;
const KNOCK_TIMEOUT_MS = 5000;
const INTERFACES_FRESH_MS = 1000;
/** Unrelated hosts can fail together after all, so their silence only delays an alert: by this much for each. */
const DOUBT_MS = 10 * MINUTE_MS;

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

interface Machine extends Dialer {
  hasInterface(): boolean;
  elapsedMs(): number;
  /** How long to listen before knocking on the next witness. */
  knockGapMs: number;
}

const THIS_MACHINE: Machine = { ...systemDialer, hasInterface, elapsedMs: () => performance.now(), knockGapMs: 200 };

export class ReferenceHostCheck implements ConnectivityCheck {
  /** By site, those of the longest standing first. */
  private readonly witnesses = new Map<string, Host & { heardAt: number }>();
  /** By monitored host, until it answers again. */
  private readonly doubtedSince = new Map<string, number>();
  private answers = 0;
  private asking: Promise<boolean> | null = null;
  private isLost = false;
  private regainedAt = -Infinity;
  private interfaces = { listedAt: -Infinity, found: true };

  constructor(
    private readonly log: Logger,
    private readonly machine = THIS_MACHINE,
  ) {}

  addReferenceHost(url: URL, addresses: readonly string[] = []): void {
    const host = hostOf(url, addresses);
    const hasRoom = this.witnesses.has(host.site) || this.witnesses.size < MAX_WITNESSES;
    if (!hasRoom || literalAddress(url) || serviceGuard()(url, null)) return;
    this.witnesses.set(host.site, { ...host, heardAt: this.machine.elapsedMs() });
  }

  async isAtFault({ result, evidence: { addresses } }: Observation, monitored: boolean): Promise<boolean> {
    if (addresses.some(privateKind)) return false;
    const url = new URL(result.endpoint);
    if (SILENCES.includes(result.error?.code)) {
      return this.explains(hostOf(url, addresses), this.machine.elapsedMs() - result.latencyMs, monitored);
    }
    if (result.timings.connectMs === null) return false;
    // An answer from a bare address does not show that names resolve.
    if (!literalAddress(url)) this.hear();
    if (monitored) this.addReferenceHost(url, addresses);
    this.doubtedSince.delete(url.host);
    return false;
  }

  private async explains({ url, site, subnet }: Host, startedAt: number, monitored: boolean): Promise<boolean> {
    const { machine, witnesses } = this;
    const wasOnline = this.answers > 0 || witnesses.size > 0;
    if (wasOnline && !this.hasInterface()) return this.lose('it has no network interface');

    this.asking ??= this.askWitnesses().finally(() => {
      this.asking = null;
    });
    const answered = await this.asking;
    const others = [...witnesses.values()].filter((it) => it.site !== site && (!subnet || it.subnet !== subnet));
    const unrelated = new Set(others.map((it) => it.subnet ?? it.site)).size;
    if (!answered && unrelated > 0) this.lose('unrelated public hosts fell silent together');
    else if (startedAt > this.regainedAt) {
      if (monitored && witnesses.get(site)?.url.host === url.host) witnesses.delete(site);
      return false;
    }
    if (!monitored) return true;

    const since = this.doubtedSince.get(url.host) ?? machine.elapsedMs();
    this.doubtedSince.set(url.host, since);
    return machine.elapsedMs() - since < DOUBT_MS * unrelated;
  }

  /** Listing them is slow, and during a loss every check asks. The check that first meets a loss needs a fresh list. */
  private hasInterface(): boolean {
    const now = this.machine.elapsedMs();
    if (!this.isLost || now - this.interfaces.listedAt > INTERFACES_FRESH_MS)
      this.interfaces = { listedAt: now, found: this.machine.hasInterface() };
    return this.interfaces.found;
  }

  /** Knocks on one after another until anything is heard. On a busy service, the next check's answer comes first. */
  private async askWitnesses(): Promise<boolean> {
    for (const [site, { heardAt }] of this.witnesses) {
      if (!this.isLost && this.machine.elapsedMs() - heardAt > WITNESS_KEPT_MS) this.witnesses.delete(site);
    }
    const answersBefore = this.answers;
    const unasked = [...this.witnesses.values()];
    let knocking = 0;
    while (unasked.length + knocking > 0) {
      await sleep(this.machine.knockGapMs);
      if (this.answers > answersBefore) break;
      const witness = unasked.shift();
      if (!witness) continue;
      knocking++;
      Promise.race([this.knock(witness), sleep(KNOCK_TIMEOUT_MS, null, { ref: false })]).then(() => knocking--);
    }
    return this.answers > answersBefore;
  }

  /** Opens a connection and sends nothing. A refusal is an answer too. */
  private async knock(witness: Host): Promise<void> {
    const addresses = await this.machine.resolve(witness.url.hostname).catch(() => []);
    const isPrivate = addresses.some(privateKind);
    if (isPrivate) this.witnesses.delete(witness.site);
    if (isPrivate || addresses.length === 0) return;
    witness.subnet = hostOf(witness.url, addresses).subnet;
    const socket = this.machine.dial(addresses, Number(witness.url.port || 443));
    socket.setTimeout(KNOCK_TIMEOUT_MS, () => socket.destroy());
    socket.on('error', ({ code, errors = [{ code }] }: NodeJS.ErrnoException & Partial<AggregateError>) => {
      if (errors.some((error) => error.code === 'ECONNREFUSED')) this.hear();
    });
    socket.on('connect', () => {
      this.hear();
      socket.destroy();
    });
    await new Promise((resolve) => socket.on('close', resolve));
  }

  private hear(): void {
    this.answers++;
    if (!this.isLost) return;
    this.isLost = false;
    this.regainedAt = this.machine.elapsedMs();
    this.log.info({}, "this machine's network is back");
  }

  private lose(reason: string): true {
    if (!this.isLost)
      this.log.warn({ reason }, "this machine's network seems lost: failed checks count as lost coverage");
    this.isLost = true;
    return true;
  }
}
