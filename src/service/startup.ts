import { InputError } from '../base/errors.ts';
import { getOrInsertSetting, readSetting } from '../store/settings.ts';
import type { Service } from './context.ts';

const SECRET_PROOF = 'secret_proof';

/** With another secret, no API key would match and nothing would decrypt. A hash of the first secret detects that. */
export async function assertSameSecret({ db, secrets }: Pick<Service, 'db' | 'secrets'>): Promise<void> {
  const proof = secrets.hash('proof', '');
  if (((await readSetting(db, SECRET_PROOF)) ?? (await getOrInsertSetting(db, SECRET_PROOF, proof))) !== proof) {
    throw new InputError('LOOKOUT_SECRET is not the secret that this database was made with.');
  }
}

export async function hasSecret({ db }: Pick<Service, 'db'>): Promise<boolean> {
  return (await readSetting(db, SECRET_PROOF)) !== null;
}
