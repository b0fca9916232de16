import { type AddressRange, inRanges, literalAddress, privateKind } from './address.ts';
import { NetError } from './errors.ts';

/**
 * The address guard, which prevents SSRF. It returns why a URL may not be reached, or null if it may. For each hop it
 * is called with no address before the name is resolved, and then with each resolved address.
 */
export type Guard = (url: URL, address: string | null) => string | null;

const INTERNAL_NAME =
  /^[^.]*$|\.(localhost|local|localdomain|internal|intranet|private|corp|home|lan|svc|consul|onion|arpa)$/;

// The Fetch standard's bad ports, then those of common databases, brokers and remote shells.
const NON_HTTP_PORTS = new Set([
  0, 1, 7, 9, 11, 13, 15, 17, 19, 20, 21, 22, 23, 25, 37, 42, 43, 53, 69, 77, 79, 87, 95, 101, 102, 103, 104, 109, 110,
  111, 113, 115, 117, 119, 123, 135, 137, 139, 143, 161, 179, 389, 427, 465, 512, 513, 514, 515, 526, 530, 531, 532,
  540, 548, 554, 556, 563, 587, 601, 636, 989, 990, 993, 995, 1719, 1720, 1723, 2049, 3659, 4045, 4190, 5060, 5061,
  6000, 6566, 6665, 6666, 6667, 6668, 6669, 6679, 6697, 10080, 445, 873, 1433, 1521, 1883, 2181, 2375, 2376, 2379, 3306,
  3389, 5432, 5672, 5900, 6379, 9042, 9092, 9300, 11211, 27017,
]);

/** The guard is given this in place of an address that we never learn, because a proxy or the platform resolves the name. */
export const ANY_PUBLIC_ADDRESS = '1.0.0.0';

function hasInternalName(url: URL): boolean {
  // Without the lookbehind, a redirect to a name of 60,000 dots would take seconds.
  return !literalAddress(url) && INTERNAL_NAME.test(url.hostname.replace(/(?<!\.)\.+$/, ''));
}

function publicRefusal(url: URL, address: string | null): string | null {
  const kind = address && privateKind(address);
  if (kind) return `the host's address is not public (${kind})`;
  if (hasInternalName(url)) return 'the host name is internal';
  if (url.port && NON_HTTP_PORTS.has(Number(url.port))) return `port ${url.port} belongs to a service that is not HTTP`;
  return null;
}

const OPEN_A_RANGE = 'The operator can open a range to trusted keys with serve --allow-private';

/** For URLs from untrusted callers: the public internet, and whatever lies inside the ranges that the operator opened. */
export function serviceGuard(opened: readonly AddressRange[] = [], advice = OPEN_A_RANGE): Guard {
  return (url, address) => {
    // Any name or port is fine inside an opened range, so the address has to decide.
    if (address === null ? opened.length > 0 : inRanges(address, opened)) return null;
    const refusal = publicRefusal(url, address);
    return refusal && `${refusal}. ${advice}`;
  };
}

/** For one job on its user's own machine: the given host may be private, but no public host may lead to one. */
export function localGuard(typed: URL): Guard {
  let leftPrivateNetwork = false;
  const typedAddresses = new Set<string>();
  return (url, address) => {
    if (address === null) return null;
    const kind = privateKind(address);
    const atTypedHost = url.host === typed.host;
    if (!kind) {
      // A private server's public authorization server must not cut us off from that server.
      leftPrivateNetwork = true;
      return null;
    }
    if (atTypedHost && !leftPrivateNetwork) typedAddresses.add(address);
    if (!leftPrivateNetwork || (atTypedHost && typedAddresses.has(address))) return null;
    return `a public host led to an address that is not public (${kind})`;
  };
}

/** Throws `blocked_target` unless the URL, and the address if one is given, may be reached. */
export function assertReachable(guard: Guard, url: URL, address: string | null = literalAddress(url)): void {
  let refusal: string | null;
  if (url.protocol !== 'https:' && url.protocol !== 'http:') refusal = 'only http and https URLs are allowed';
  else if (url.username || url.password) refusal = 'the URL holds credentials; send them in a header';
  else refusal = guard(url, address);
  if (refusal) throw new NetError('blocked_target', `Refused to connect: ${refusal}.`);
}

/**
 * Guards the hops of one job that go through a proxy, by their names alone. A name that does not look internal counts as
 * public, and a job that has reached a public host may not be led to an internal name.
 */
export function proxiedHopGuard(guard: Guard): (url: URL) => void {
  let firstHost: string | undefined;
  let reachedPublicHost = false;
  return (url) => {
    firstHost ??= url.host;
    const address = hasInternalName(url) ? null : (literalAddress(url) ?? ANY_PUBLIC_ADDRESS);
    assertReachable(guard, url, address);
    if (address !== null) reachedPublicHost ||= !privateKind(address);
    else if (reachedPublicHost && url.host !== firstHost) {
      throw new NetError('blocked_target', 'Refused to connect: a public host led to an internal host name.');
    }
  };
}
