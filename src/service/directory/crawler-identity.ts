import type { AddressRange } from '../../net/address.ts';
import { USER_AGENT } from '../../net/identity.ts';
import { readSetting, writeSetting } from '../../store/settings.ts';
import type { Service } from '../context.ts';

export const OFFICIAL_REGISTRY = 'https://registry.modelcontextprotocol.io';
/** A contact goes into a header and a `mailto:` link as it is. */
export const CONTACT_ADDRESS = /^[\w.+'-]{1,64}@[a-z\d][a-z\d.-]{0,252}$/i;

const CONTACT_SETTING = 'crawl_contact';

export interface CrawlSettings {
  registry: URL;
  /** The e-mail address at which owners can opt out. */
  contact: string;
  /** Private ranges that the crawler may visit, over http too. They are not the service's `privateRanges`. */
  opened: readonly AddressRange[];
}

export function crawlerUserAgent({ publicUrl }: Service, { contact }: Pick<CrawlSettings, 'contact'>): string {
  return `${USER_AGENT} (crawler; ${contact}; +${publicUrl}/bot)`;
}

/** Kept in the database, so that `/bot` has it on a node that does not crawl. */
export function publishContact({ db }: Service, { contact }: CrawlSettings): Promise<void> {
  return writeSetting(db, CONTACT_SETTING, contact);
}

/** Null if this service has never crawled. */
export function readContact({ db }: Service): Promise<string | null> {
  return readSetting(db, CONTACT_SETTING);
}

export function endpointIdOf({ sha256 }: Service, url: string): string {
  return `ep_${sha256(url).slice(0, 24)}`;
}
