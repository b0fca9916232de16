import { readAddress } from '../../registry/address.ts';
import type { RegistryClient } from '../../registry/client.ts';
import type { RegistryEntry } from '../../registry/entry.ts';
import type { Statement } from '../../store/database.ts';
import { addEndpoint, isVersionListed, markStale, putListing, refreshEndpoints } from '../../store/listings.ts';
import type { Service } from '../context.ts';
import { endpointIdOf } from './crawler-identity.ts';
import { withoutGitHubPrefix } from './search-terms.ts';

const FIRST_STATUS = { url: 'pending', template: 'template', unusable: 'skipped' } as const;

/** The latest version of each server that these rows mention; null for one that has none left. */
async function latestVersions(
  { db }: Service,
  client: RegistryClient,
  rows: readonly RegistryEntry[],
): Promise<Map<string, RegistryEntry | null>> {
  const latest = new Map<string, RegistryEntry | null>(
    rows.filter((row) => row.isLatest).map((row) => [row.name, row]),
  );
  for (const { name, version, status } of rows) {
    // When the version that we have stored is deleted, an earlier one may take its place without being updated itself.
    if (status === 'deleted' && !latest.has(name) && (await isVersionListed(db, name, version)))
      latest.set(name, await client.latest(name));
  }
  return latest;
}

/** What to store for a page of the registry. Each of `additions` changes a row if its endpoint is new. */
export async function listingChanges(
  service: Service,
  client: RegistryClient,
  rows: readonly RegistryEntry[],
): Promise<{ additions: Statement[]; listings: Statement[] }> {
  const { db } = service;
  const entries = await latestVersions(service, client, rows);
  const additions: Statement[] = [];
  const listings = [markStale(db, [...entries.keys()])];
  const ids: string[] = [];
  for (const [name, entry] of entries) {
    if (!entry || entry.status === 'deleted') continue;
    const { version, title, description, website } = entry;
    const details = { name, version, title, description, website, deprecated: Number(entry.status === 'deprecated') };
    for (const { url, shown, host, kind } of entry.urls.map(readAddress)) {
      const id = endpointIdOf(service, url);
      const due_at = kind === 'url' ? service.now() : null;
      const words = `${withoutGitHubPrefix(name)} ${title} ${description} ${shown}`.toLowerCase();
      ids.push(id);
      additions.push(addEndpoint(db, { id, host, status: FIRST_STATUS[kind], due_at, name, shown_url: shown, url }));
      listings.push(
        putListing(db, { ...details, endpoint_id: id, words, published_at: entry.publishedAt ?? service.now() }),
      );
    }
  }
  return { additions, listings: [...listings, refreshEndpoints(db, ids)] };
}
