import { InputError } from '../base/errors.ts';
import { readSetting, settleSetting } from '../store/settings.ts';
import type { Service } from './context.ts';

const SECRET_PROOF = 'secret_proof';

/** Under another secret no key would match and nothing would decrypt, so the first one is remembered by a hash. */
export async function assertSameSecret({ db, secrets }: Pick<Service, 'db' | 'secrets'>): Promise<void> {
  const proof = secrets.hash('proof', '');
  if (((await readSetting(db, SECRET_PROOF)) ?? (await settleSetting(db, SECRET_PROOF, proof))) !== proof) {
    throw new InputError('LOOKOUT_SECRET is not the secret that this database was made with.');
  }
}

export async function hasSecret({ db }: Pick<Service, 'db'>): Promise<boolean> {
  return (await readSetting(db, SECRET_PROOF)) !== null;
}
