import { countNamesWith, isNameTaken } from '../../store/monitors.ts';
import type { Service, Tenant } from '../context.ts';
import type { Validated } from './validate.ts';

/** Leaves room for the number within the longest name. */
const MAX_STEM_LENGTH = 190;

/** Numbers a name that another monitor has, as in `docs (2)`: alerts, badges and commands know a monitor by its name. */
export async function withOwnName({ db }: Service, tenant: Tenant, id: string, given: Validated): Promise<Validated> {
  const { input, settings } = given;
  if (!(await isNameTaken(db, tenant.id, settings.name, id))) return given;
  const stem = settings.name.slice(0, MAX_STEM_LENGTH);
  for (let number = 2 + (await countNamesWith(db, tenant.id, `${stem} (`)); ; number++) {
    const name = `${stem} (${number})`;
    if (!(await isNameTaken(db, tenant.id, name, id)))
      return { input: { ...input, name }, settings: { ...settings, name } };
  }
}
