import { InputError } from '../net/errors.ts';
import { readSetting, settleSetting, writeSetting } from '../store/settings.ts';
import type { Service } from './context.ts';

const SECRET_PROOF = 'secret_proof';
const LAST_HEALTHY = 'last_healthy';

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

/** Throws unless the database takes writes: without them, no check is stored and no alert goes out. */
export async function assertHealthy({ db, now }: Service): Promise<void> {
  // One write speaks for its whole second, so that a flood of requests causes no more.
  const second = String(Math.floor(now() / 1000));
  if ((await readSetting(db, LAST_HEALTHY)) !== second) await writeSetting(db, LAST_HEALTHY, second, { routine: true });
}
