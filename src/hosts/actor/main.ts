import { Actor } from 'apify';
import { InputError } from '../../base/errors.ts';
import { ServiceError } from '../../service/errors.ts';
import { runChecks } from './run.ts';

// The SDK would stop at once, and leave the running checks' sessions open.
await Actor.init({ gracefulShutdown: false });
const stopping = new AbortController();
for (const event of ['aborting', 'migrating'] as const) Actor.on(event, () => stopping.abort(event));

try {
  const message = await runChecks(stopping.signal);
  await (stopping.signal.reason === 'migrating' ? Actor.reboot() : Actor.exit(message));
} catch (error) {
  if (!(error instanceof InputError || error instanceof ServiceError)) throw error;
  await Actor.fail(`Nothing was checked. ${error.message}`);
}
