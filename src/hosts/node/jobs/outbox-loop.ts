import { deliverDue } from '../../../service/alerts/deliver.ts';
import type { Service } from '../../../service/context.ts';
import { type Running, repeat } from './repeat.ts';

const POLL_MS = 250;

/** Looks for due alerts without waiting for those in flight, so that a receiver that hangs delays no other. */
export function startOutbox(service: Service): Running {
  const stopping = new AbortController();
  const options = { signal: stopping.signal, inFlightByHost: new Map<string, number>() };
  const rounds = new Set<Promise<void>>();
  let retryAt = 0;
  const polling = repeat(service.log, 'the outbox', POLL_MS, async () => {
    if (performance.now() < retryAt) return;
    const round = deliverDue(service, options)
      .catch((err) => {
        retryAt = performance.now() + 2000;
        service.log.error({ err }, 'the outbox failed');
      })
      .finally(() => rounds.delete(round));
    rounds.add(round);
  });
  return {
    async stop() {
      stopping.abort();
      await polling.stop();
      await Promise.all(rounds);
    },
  };
}
