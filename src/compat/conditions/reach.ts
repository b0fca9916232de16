import { isLocal } from '../../probe/oauth/urls.ts';
import type { ClientView } from '../view.ts';
import { type Condition, condition, fromFinding, type Match } from './condition.ts';

/** The check's error message, as the detail of a match. */
export const checkError = ({ result }: ClientView): Match => ({ detail: result.error?.message });

/** The check stopped for a reason of its own, which says nothing of what a client meets. */
export function stoppedEarly({ result: { status, error } }: ClientView): boolean {
  return status === 'inconclusive' || error?.code === 'blocked_target' || error?.code === 'limit_exceeded';
}

export const checkStoppedEarly = condition(
  'cut-short',
  'The check could not see enough of the server.',
  'See the findings of the check, and try again.',
  (view) => stoppedEarly(view) && checkError(view),
);

export const down = condition(
  'down',
  'No MCP server answers at this URL.',
  'See the error and the findings of the check.',
  (view) => view.result.status === 'down' && !stoppedEarly(view) && checkError(view),
);

const isLocalUrl = ({ result }: ClientView): boolean => isLocal(new URL(result.endpoint));

function isLocalAddress(address: string): boolean {
  const url = `http://${address.includes(':') ? `[${address}]` : address}`;
  return URL.canParse(url) && isLocal(new URL(url));
}

/** Whoever typed such a URL knows that it is not public, and is most likely trying the server before deploying it. */
export const localUrl: Condition = {
  topic: 'local-url',
  problem: 'The URL is a local or private one.',
  fix: 'Deploy the server at a public address, or put a tunnel in front of it.',
  incidental: true,
  find: isLocalUrl,
};

export const stdio: Condition = {
  topic: 'stdio',
  problem: 'The server is a local command.',
  fix: 'Serve it over HTTP at a public address.',
  incidental: true,
  find: ({ result }) => result.transport === 'stdio',
};

export const privateAddress: Condition = {
  topic: 'private-address',
  problem: 'The host name resolves to an address that is not public.',
  fix: 'Give it public addresses only.',
  incidental: true,
  find: (view) => !isLocalUrl(view) && view.evidence.addresses.some(isLocalAddress),
};

export const noIpv4 = condition(
  'no-ipv4',
  'The host has no IPv4 address.',
  'Add an A record.',
  (view) =>
    !isLocalUrl(view) &&
    view.evidence.addresses.length > 0 &&
    view.evidence.addresses.every((address) => address.includes(':')),
);

function redirects(topic: string, problem: string, leaves: (from: URL, to: URL) => boolean): Condition {
  return condition(topic, problem, 'Give the client the final URL.', ({ evidence }) => {
    const isMet = evidence.redirects.some(({ from, to }) => leaves(new URL(from), new URL(to)));
    return isMet && { detail: `It leads to ${evidence.redirects.at(-1)?.to.slice(0, 300)}.` };
  });
}

const isUpgrade = (from: URL, to: URL): boolean =>
  to.protocol === 'https:' && from.hostname === to.hostname && !from.port && !to.port;

export const redirectToOtherOrigin = redirects(
  'redirect-origin',
  'The URL redirects to another origin.',
  (from, to) => from.origin !== to.origin && !isUpgrade(from, to),
);

export const redirectToOtherHost = redirects(
  'redirect-origin',
  'The URL redirects to another host.',
  (from, to) => from.hostname !== to.hostname,
);

export const redirectDropsPost = fromFinding('redirect-changes-method');

export function slowerThan(seconds: number): Condition {
  return condition(
    'slow',
    `Connecting and listing took over ${seconds} s.`,
    "Keep an instance warm, or raise the client's timeout.",
    // A check waits for the unanswered 2026-07-28 request, which these clients need not send.
    ({ result, has }) => result.toolCount !== null && result.latencyMs > seconds * 1000 && !has('modern-probe-hangs'),
  );
}

export const hiddenQuery = condition(
  'query',
  'The URL has a query string, which may hold a token and is left out of the setup.',
  'Put it in the place of YOUR_QUERY.',
  ({ hasQuery }) => hasQuery,
);
