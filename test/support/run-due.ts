import { claimDue, runClaim } from '../../src/service/monitors/leases.ts';

/** Checks what is due now and waits for it: the scheduler, without its timers. */
export async function runDue(service, limit = 100) {
  return Promise.all((await claimDue(service, limit)).map((claim) => runClaim(service, claim)));
}
