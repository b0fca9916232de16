import * as z from 'zod';
import { isoTime } from '../../base/time.ts';
import { hostName } from '../../net/address.ts';
import type { FindingId } from '../../probe/findings/catalogue.ts';
import type { Observation } from '../../probe/observation.ts';
import { countOnHost } from '../../store/directory.ts';
import * as store from '../../store/optouts.ts';
import type { Service } from '../context.ts';
import { invalidFields, notFound } from '../errors.ts';
import { type Page, type PageQuery, toPage } from '../paging.ts';
import { announceStoppedWatches } from './announce.ts';

const UNREAD_DOCUMENT_FINDINGS: readonly string[] = [
  'metadata-private-url',
  'authorization-server-missing',
] satisfies FindingId[];

export const optoutSchema = z.object({ host: z.string(), createdAt: z.string() });

export const addedOptoutSchema = optoutSchema.extend({
  endpoints: z.number().describe('How many listed endpoints it covers. With none, check the spelling'),
  subdomains: z.array(z.string()).describe('Up to 20 listed names below it, which it does not cover'),
});

const MAX_SUBDOMAINS = 20;

export type AddedOptout = z.infer<typeof addedOptoutSchema>;
export type Optout = z.infer<typeof optoutSchema>;

const view = ({ host, created_at }: store.OptoutRow): Optout => ({ host, createdAt: isoTime(created_at) });

/** Takes a host name as an owner might send it: in any letter case, with a port, or inside a URL. */
function readHost(text: string): string {
  const typed = text.trim();
  const bracketed = z.ipv6().safeParse(typed).success ? `[${typed}]` : typed;
  const url = URL.parse(/^https?:\/\//i.test(typed) ? typed : `https://${bracketed}`);
  const host = url && !url.username && !/^(?!https?:)\w+:\/\//i.test(typed) ? hostName(url) : '';
  if (!/^([\w-]+(\.[\w-]+)*|\[[\da-f:]+\])$/.test(host) || host.length > 253)
    throw invalidFields({ host: 'must be one host name, such as mcp.example.com' });
  return host;
}

/** Opting out twice is no error. */
export async function addOptout(service: Service, typed: string): Promise<AddedOptout> {
  const { db, now } = service;
  const host = readHost(typed);
  const { rows } = await db.write(store.insertOptout(db, { host, created_at: now() }));
  await announceStoppedWatches(service);
  const listed = await countOnHost(db, host);
  return {
    ...view(rows[0] as store.OptoutRow),
    endpoints: listed.find((row) => row.host === host)?.endpoints ?? 0,
    subdomains: listed.flatMap((row) => (row.host === host ? [] : row.host)).slice(0, MAX_SUBDOMAINS),
  };
}

export async function removeOptout(service: Service, host: string): Promise<void> {
  const { db } = service;
  if ((await db.write(store.deleteOptout(db, readHost(host)))).changes === 0) throw notFound('opt-out');
  await announceStoppedWatches(service);
}

export async function findOptout({ db }: Service, host: string): Promise<Optout | null> {
  const row = await store.findOptout(db, readHost(host));
  return row ? view(row) : null;
}

export async function listOptouts({ db }: Service, { cursor, limit }: PageQuery): Promise<Page<Optout>> {
  return toPage((await store.selectOptouts(db, cursor ?? '', limit + 1)).map(view), limit, (last) => last.host);
}

/** Removes the failures that come only from our refusal to contact an opted-out host. The endpoint is not to blame. */
export function withoutOptoutFailures(observation: Observation): Observation {
  const { result } = observation;
  const status = result.error?.code === 'blocked_target' ? 'inconclusive' : result.status;
  const findings = result.findings.filter(({ id }) => !UNREAD_DOCUMENT_FINDINGS.includes(id));
  return { ...observation, result: { ...result, status, findings } };
}

/** Returns a test of whether a URL's host has opted out, for the address guard to run on every request. */
export async function loadOptouts({ db }: Service): Promise<(url: URL) => boolean> {
  const hosts = new Set((await db.all(store.selectOptedOutHosts(db, {}))).map((row) => row.host));
  return (url) => hosts.has(hostName(url));
}
