import { countNamesWith, selectReferenced } from '../../store/monitors.ts';
import type { Service, Tenant } from '../context.ts';
import type { Validated } from './validate.ts';

/** Leaves room for the number within the longest name. */
const MAX_STEM_LENGTH = 190;

/** Numbers a name that another monitor has, as in `docs (2)`: alerts, badges and commands know a monitor by its name. */
export async function withOwnName({ db }: Service, tenant: Tenant, id: string, given: Validated): Promise<Validated> {
  const { input, settings } = given;
  const isTaken = async (name: string): Promise<boolean> =>
    (await selectReferenced(db, tenant.id, [name])).some((other) => other.id !== id);
  if (!(await isTaken(settings.name))) return given;
  const stem = settings.name.slice(0, MAX_STEM_LENGTH);
  for (let number = 2 + (await countNamesWith(db, tenant.id, `${stem} (`)); ; number++) {
    const name = `${stem} (${number})`;
    if (!(await isTaken(name))) return { input: { ...input, name }, settings: { ...settings, name } };
  }
}
