import { selectDueChannels } from '../../store/outbox.ts';
import type { Service } from '../context.ts';
import { serveChannel } from './serve-channel.ts';

const LANES_PER_HOST = 6;
/** The rest wait for the next call, which also sees what has fallen due since. */
const CHANNELS_PER_HOST = 200;

interface DeliverOptions {
  /** Ends the work once the messages that are on their way have been answered. */
  signal?: AbortSignal;
  /** Calls that overlap share one, which counts the channels being served for each host. */
  lanes?: Map<string, number>;
}

/**
 * Sends what is due now, and resolves when it has been answered. Calls may overlap, on one node or many, and should:
 * a receiver that hangs then delays nobody else's alerts.
 */
export async function deliverDue(service: Service, { signal, lanes = new Map() }: DeliverOptions = {}): Promise<void> {
  const queues = new Map<string, string[]>();
  for (const channel of await selectDueChannels(service.db, service.now())) {
    // Failing channels queue apart, or they could take every lane to a host that they share with sound ones.
    const host = channel.last_error === null ? channel.host : `${channel.host} (failing)`;
    const queue = queues.get(host) ?? [];
    if (queue.length < CHANNELS_PER_HOST) queue.push(channel.id);
    queues.set(host, queue);
  }

  async function runLane(host: string, queue: string[]): Promise<void> {
    lanes.set(host, (lanes.get(host) ?? 0) + 1);
    for (let id = queue.shift(); id && !signal?.aborted; id = queue.shift()) {
      await serveChannel(service, id, signal).catch((err) => service.log.error({ err, host }, 'the outbox failed'));
    }
    const left = (lanes.get(host) ?? 0) - 1;
    if (left > 0) lanes.set(host, left);
    else lanes.delete(host);
  }

  await Promise.all(
    [...queues].flatMap(([host, queue]) => {
      const length = Math.min(queue.length, LANES_PER_HOST - (lanes.get(host) ?? 0));
      return Array.from({ length }, () => runLane(host, queue));
    }),
  );
}
