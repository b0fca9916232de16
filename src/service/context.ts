import type { Mailer } from '../alerts/mailer.ts';
import type { Sha256 } from '../base/hash.ts';
import type { MonitorSettings } from '../health/resolve-settings.ts';
import type { AddressRange } from '../net/address.ts';
import type { Admission } from '../net/admission.ts';
import type { BytePool } from '../net/byte-pool.ts';
import { type Guard, serviceGuard } from '../net/guard.ts';
import type { Semaphore } from '../net/host-semaphore.ts';
import { type Network, type ProxyFor, withProxy } from '../net/network.ts';
import type { Observation, ProbeContext } from '../probe/observation.ts';
import type { Tenant } from '../store/accounts.ts';
import type { Database } from '../store/database.ts';
import type { Location } from './locations/schema.ts';
import type { Plans } from './plans.ts';

export type { Tenant };

/** The limit of a `HostSemaphore` that many jobs share. */
export const REQUESTS_PER_HOST = 6;

/** The limit of the service's `BytePool`. Parsed and compared, a reply takes about ten times its size. */
export const POOL_BYTES = 16 * 2 ** 20;

export interface Secrets {
  /** A keyed hash, in base64url. Hashes made for different purposes never match. */
  hash(purpose: string, text: string): string;
  /** Encrypts text so that it opens only for the same `owner`: the id of the row that keeps it. */
  seal(owner: string, text: string): string;
  open(owner: string, sealed: string): string;
}

/** Give names and hosts, never a URL, a secret or a caller's address. An error goes under `err`. */
export type Logger = Record<'debug' | 'info' | 'warn' | 'error', (fields: object, message: string) => void>;

/** A note at the top of every page. */
export interface Banner {
  label: string;
  text: string;
  /** What has just happened to `subject`, whose page is at `href`. */
  event?: { subject: string; text: string; href: string };
  /** Servers that the front page offers to check. */
  samples?: { name: string; url: string }[];
}

/** Detects that this machine has lost its network, when no canary URL is set. */
export interface ConnectivityCheck {
  /** Call it for every check. Returns true if the check failed because this machine's network is out. */
  isOffline(observation: Observation, monitored: boolean): Promise<boolean>;
  /** Names a host that the service talks to anyway, and that should answer. */
  addReferenceHost(url: URL): void;
}

/** The dependencies that a host provides. Every use case takes this as its first argument. */
export interface Service {
  db: Database;
  /** Epoch milliseconds. */
  now: () => number;
  network: Network;
  /** Absent where the host cannot send e-mail. */
  mailer?: Mailer;
  sha256: Sha256;
  secrets: Secrets;
  log: Logger;
  /** Admits whole checks: see `withSlot`. Absent where checks share no memory. */
  admission?: Admission;
  /** The most checks in flight to one host for the operator. */
  hostConcurrency?: number;
  /** Limits single requests: those made outside a slot, such as for OAuth, and on the Worker all of them. */
  semaphore?: Semaphore;
  /** What `--proxy` set. Use it only through `networkFor`. */
  proxyFor?: ProxyFor;
  /** Absent where the platform bounds the memory of each request. */
  pool?: BytePool;
  /** Replaced when the operator changes the table. */
  plans: Plans;
  /** The other locations that monitors can be checked from. Replaced when the operator changes them. */
  locations?: readonly Location[];
  /** What `--allow-private` opened. */
  privateRanges: readonly AddressRange[];
  /** Where people reach the service, for links. It has no trailing slash. */
  publicUrl: string;
  /** Whether this machine's own network works. Absent without `--canary-url`. */
  canary?: () => Promise<boolean>;
  /** Absent where the network is the platform's. */
  connectivity?: ConnectivityCheck;
  /** How long `/health` waits for a write. Absent where requests cannot share one, and the platform bounds the wait. */
  healthTimeoutMs?: number;
  /** The demo sets it, to label its data. */
  banner?: Banner;
  /** What this host cannot honour in a monitor's settings, by key. Absent where it can honour all. */
  unsupported?: (settings: MonitorSettings) => Record<string, string>;
}

export interface Caller {
  /** Null without a key. */
  tenant: Tenant | null;
  /** An IPv4 address or an IPv6 /64. It is stored only as a keyed hash, and never logged. */
  address: string;
}

/** A caller who sent a key. */
export type Owner = Caller & { tenant: Tenant };

export type NetworkAccess = Pick<Tenant, 'plan' | 'privateNetwork'> | null;

export function isOperator(tenant: Pick<Tenant, 'plan'> | null): boolean {
  return tenant?.plan === 'unlimited';
}

/** The network for a tenant's monitors and channels. Only the operator's go through the proxy. */
export function networkFor({ network, proxyFor }: Service, owner: Pick<Tenant, 'plan'> | null): Network {
  return proxyFor && isOperator(owner) ? withProxy(network, proxyFor) : network;
}

/** The service for a check of the owner's monitor at `url`, saved or not. */
export function serviceForMonitor(service: Service, owner: Pick<Tenant, 'plan'>, url: URL): Service {
  const network = networkFor(service, owner);
  if (network === service.network) return service;
  // The connectivity check connects directly, which says nothing about the way through a proxy.
  return { ...service, network, connectivity: service.proxyFor?.(url) ? undefined : service.connectivity };
}

/** Whether the tenant may enter the ranges that the operator opened. */
export function isTrusted(tenant: NetworkAccess): boolean {
  return tenant !== null && (isOperator(tenant) || tenant.privateNetwork);
}

export function rangesOpenTo(service: Service, tenant: NetworkAccess): readonly AddressRange[] {
  return isTrusted(tenant) ? service.privateRanges : [];
}

/** The address guard, which prevents SSRF, for every request that is made on this tenant's behalf. */
export function guardFor(service: Service, tenant: NetworkAccess): Guard {
  if (isTrusted(tenant) || service.privateRanges.length === 0) return serviceGuard(rangesOpenTo(service, tenant));
  // The operator has opened ranges already, so what this caller lacks is the right to enter them.
  const advice = tenant
    ? 'Your tenant needs private_network to enter the ranges of --allow-private'
    : 'Send a key, or log in: private addresses are never checked without one';
  return serviceGuard([], advice);
}

export function probeContextFor(service: Service, tenant: NetworkAccess): ProbeContext {
  const { network, sha256, now, semaphore } = service;
  return { network, sha256, now, semaphore, guard: guardFor(service, tenant) };
}

/** Counts what `work` reads against the byte pool until it returns, so `work` should also compare and store. */
export function withBytePool<Host extends Pick<Service, 'network' | 'pool'>, Result>(
  host: Host,
  work: (host: Host) => Promise<Result>,
): Promise<Result> {
  return host.pool ? host.pool.run(host, work) : work(host);
}
