import { LOCAL } from '../../health/monitor-settings.ts';
import { inRanges, privateKind } from '../../net/address.ts';
import type { Guard } from '../../net/guard.ts';
import { readSetting, writeSetting } from '../../store/settings.ts';
import type { Service } from '../context.ts';
import { invalidFields } from '../errors.ts';
import type { Location } from './schema.ts';

const SETTING = 'locations';

/** The operator chose the address, so it may be private. But each request carries a secret and a monitor's headers. */
export function locationGuard({ privateRanges }: Service): Guard {
  return (url, address) => {
    const isInternal =
      address === null
        ? url.hostname === 'localhost' || privateRanges.length > 0
        : privateKind(address) === 'loopback' || inRanges(address, privateRanges);
    return url.protocol === 'https:' || isInternal
      ? null
      : 'a location may use http only on loopback or inside a range opened with --allow-private';
  };
}

export function locationNames({ locations = [] }: Service): string[] {
  return [LOCAL, ...locations.map(({ name }) => name)];
}

export function assertKnownLocations(service: Service, names: readonly string[]): void {
  const known = locationNames(service);
  const unknown = names.find((name) => !known.includes(name));
  if (unknown) throw invalidFields({ locations: `there is no location named ${unknown}, only ${known.join(', ')}` });
}

type Store = Pick<Service, 'db' | 'secrets'>;

/** Locations are kept in the database, encrypted, so that every node knows them. */
export async function storedLocations({ db, secrets }: Store): Promise<Location[]> {
  const sealed = await readSetting(db, SETTING);
  return sealed ? JSON.parse(secrets.open(SETTING, sealed)) : [];
}

export function storeLocations({ db, secrets }: Store, locations: readonly Location[]): Promise<void> {
  return writeSetting(db, SETTING, secrets.seal(SETTING, JSON.stringify(locations)));
}
