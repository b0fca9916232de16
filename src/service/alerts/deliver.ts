import { selectDueChannels } from '../../store/outbox.ts';
import type { Service } from '../context.ts';
import { deliverToChannel } from './deliver-to-channel.ts';

const MAX_CONCURRENT_PER_HOST = 6;
/** For each webhook. */
const MAX_CONCURRENT_MESSAGES = 64;
/** Further channels wait for the next call, which also picks up what has become due since. */
const MAX_CHANNELS_PER_HOST = 200;

interface DeliverOptions {
  /** Stops the work once the messages in flight have been answered. */
  signal?: AbortSignal;
  /** How many channels are being delivered to on each host. Overlapping calls share this map. */
  inFlightByHost?: Map<string, number>;
}

/**
 * Sends what is due now, and resolves when it has been answered. Calls may overlap, on one node or many, and should:
 * a receiver that hangs then delays nobody else's alerts.
 */
export async function deliverDue(service: Service, options: DeliverOptions = {}): Promise<void> {
  const { signal } = options;
  const inFlight = options.inFlightByHost ?? new Map<string, number>();
  const queues = new Map<string, string[]>();
  for (const channel of await selectDueChannels(service.db, service.now())) {
    // Failing channels have their own queue, or they could take every slot for a host that working channels also use.
    const host = channel.last_error === null ? channel.host : `${channel.host} (failing)`;
    const queue = queues.get(host) ?? [];
    if (queue.length < MAX_CHANNELS_PER_HOST) queue.push(channel.id);
    queues.set(host, queue);
  }

  async function drainQueue(host: string, queue: string[]): Promise<void> {
    inFlight.set(host, (inFlight.get(host) ?? 0) + 1);
    for (let id = queue.shift(); id && !signal?.aborted; id = queue.shift()) {
      await deliverToChannel(service, id, signal, MAX_CONCURRENT_MESSAGES).catch((err) =>
        service.log.error({ err, host }, 'the outbox failed'),
      );
    }
    const left = (inFlight.get(host) ?? 0) - 1;
    if (left > 0) inFlight.set(host, left);
    else inFlight.delete(host);
  }

  await Promise.all(
    [...queues].flatMap(([host, queue]) => {
      const length = Math.min(queue.length, MAX_CONCURRENT_PER_HOST - (inFlight.get(host) ?? 0));
      return Array.from({ length }, () => drainQueue(host, queue));
    }),
  );
}
